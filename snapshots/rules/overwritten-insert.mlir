func.func @f(%v: vector<4xf32>, %x: f32, %y: f32, %i: index) -> vector<4xf32> {
  %w = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  %r = vector.insert %y, %w[%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
