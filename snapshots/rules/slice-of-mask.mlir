func.func @f(%n: index) -> vector<4xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  %r = vector.extract_strided_slice %mask {offsets = [2], sizes = [4], strides = [1]} : vector<8xi1> to vector<4xi1>
  return %r : vector<4xi1>
}
