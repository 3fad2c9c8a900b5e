func.func @f(%v: vector<4xf32>) -> vector<4xf32> {
  %a = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %r = vector.shuffle %a, %a [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
