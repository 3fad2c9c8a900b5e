func.func @f(%v: vector<4xf32>) -> vector<4xf32> {
  %p = ub.poison : f32
  %r = vector.insert %p, %v[1] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
