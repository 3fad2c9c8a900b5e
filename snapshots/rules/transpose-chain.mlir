func.func @f(%v: vector<2x3x5xf32>) -> vector<5x2x3xf32> {
  %a = vector.transpose %v, [0, 2, 1] : vector<2x3x5xf32> to vector<2x5x3xf32>
  %r = vector.transpose %a, [1, 0, 2] : vector<2x5x3xf32> to vector<5x2x3xf32>
  return %r : vector<5x2x3xf32>
}
