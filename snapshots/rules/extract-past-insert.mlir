func.func @f(%v: vector<2x4xf32>, %x: f32, %i: index) -> vector<4xf32> {
  %w = vector.insert %x, %v[0, %i] : f32 into vector<2x4xf32>
  %r = vector.extract %w[1] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}
