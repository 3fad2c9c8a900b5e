func.func @two_lanes_are_a_tree(%v: vector<2xi32>) -> i32 {
  %a = vector.extract %v[0] : i32 from vector<2xi32>
  %b = vector.extract %v[1] : i32 from vector<2xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

func.func @first_lanes_of_a_scalable_vector_are_not_all(%v: vector<[2]xi32>) -> i32 {
  %a = vector.extract %v[0] : i32 from vector<[2]xi32>
  %b = vector.extract %v[1] : i32 from vector<[2]xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

func.func @reduction_of_added_halves(%v: vector<8xi32>) -> i32 {
  %low = vector.extract_strided_slice %v {offsets = [0], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
  %high = vector.extract_strided_slice %v {offsets = [4], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
  %sum = arith.addi %low, %high : vector<4xi32>
  %r = vector.reduction <add>, %sum : vector<4xi32> into i32
  return %r : i32
}

// The accumulator is older than the vector, so it is found only after each of the 256 lanes.
func.func @largest_tree_with_an_accumulator(%x: i32, %w: vector<256xi32>) -> i32 {
  %acc = arith.muli %x, %x : i32
  %v = arith.muli %w, %w : vector<256xi32>
  %low = vector.extract_strided_slice %v {offsets = [0], sizes = [128], strides = [1]} : vector<256xi32> to vector<128xi32>
  %high = vector.extract_strided_slice %v {offsets = [128], sizes = [128], strides = [1]} : vector<256xi32> to vector<128xi32>
  %sum = arith.addi %low, %high : vector<128xi32>
  %first = vector.extract %sum[0] : i32 from vector<128xi32>
  %more = arith.addi %first, %acc : i32
  %lanes = vector.insert %more, %sum[0] : i32 into vector<128xi32>
  %r = vector.reduction <add>, %lanes : vector<128xi32> into i32
  return %r : i32
}
