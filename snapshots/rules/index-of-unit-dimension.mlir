func.func @f(%v: vector<1x4xf32>, %i: index) -> f32 {
  %r = vector.extract %v[%i, 2] : f32 from vector<1x4xf32>
  return %r : f32
}
