func.func @f(%v: vector<4xf32>) -> vector<2xf32> {
  %r = vector.shuffle %v, %v [-1, -1] : vector<4xf32>, vector<4xf32>
  return %r : vector<2xf32>
}
