func.func @f(%v: vector<4xf32>, %x: f32, %i: index) -> f32 {
  %w = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  %r = vector.extract %w[%i] : f32 from vector<4xf32>
  return %r : f32
}
