func.func @f(%v: vector<1600xf32>) -> vector<300xf32> {
  %a = vector.extract_strided_slice %v {offsets = [4], sizes = [800], strides = [1]} : vector<1600xf32> to vector<800xf32>
  %r = vector.extract_strided_slice %a {offsets = [1], sizes = [300], strides = [1]} : vector<800xf32> to vector<300xf32>
  return %r : vector<300xf32>
}
