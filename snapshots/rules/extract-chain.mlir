func.func @f(%v: vector<2x4xf32>, %i: index) -> f32 {
  %row = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32>
  %r = vector.extract %row[%i] : f32 from vector<4xf32>
  return %r : f32
}
