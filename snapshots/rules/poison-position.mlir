func.func @f(%v: vector<4xf32>, %x: f32) -> vector<4xf32> {
  %r = vector.insert %x, %v[-1] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
