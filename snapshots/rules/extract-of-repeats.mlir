func.func @f(%x: f32, %i: index) -> f32 {
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %r = vector.extract %v[%i] : f32 from vector<4xf32>
  return %r : f32
}
