func.func @f(%v: vector<16xf32>) -> vector<3xf32> {
  %a = vector.extract_strided_slice %v {offsets = [4], sizes = [8], strides = [1]} : vector<16xf32> to vector<8xf32>
  %r = vector.extract_strided_slice %a {offsets = [1], sizes = [3], strides = [1]} : vector<8xf32> to vector<3xf32>
  return %r : vector<3xf32>
}
