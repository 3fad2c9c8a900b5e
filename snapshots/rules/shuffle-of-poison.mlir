func.func @f(%v: vector<4xf32>) -> vector<3xf32> {
  %p = ub.poison : vector<4xf32>
  %r = vector.shuffle %v, %p [3, 5, 0] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}
