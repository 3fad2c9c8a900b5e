func.func @f(%v: vector<20x3x5xf32>) -> vector<5x20x3xf32> {
  %a = vector.transpose %v, [0, 2, 1] : vector<20x3x5xf32> to vector<20x5x3xf32>
  %r = vector.transpose %a, [1, 0, 2] : vector<20x5x3xf32> to vector<5x20x3xf32>
  return %r : vector<5x20x3xf32>
}
