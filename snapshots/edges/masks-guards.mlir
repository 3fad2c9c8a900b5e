// One comparison would leave out the other bound.
func.func @lane_under_two_unknown_bounds_stays(%rows: index, %columns: index) -> i1 {
  %mask = vector.create_mask %rows, %columns : vector<4x4xi1>
  %r = vector.extract %mask[1, 2] : i1 from vector<4x4xi1>
  return %r : i1
}

func.func @slice_from_the_start_keeps_its_bound(%n: index) -> vector<4xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  %r = vector.extract_strided_slice %mask {offsets = [0], sizes = [4], strides = [1]} : vector<8xi1> to vector<4xi1>
  return %r : vector<4xi1>
}
