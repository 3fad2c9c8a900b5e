func.func @f(%x: vector<2xf32>, %i: index) -> f32 {
  %v = vector.shuffle %x, %x [1, 1, 1, 1] : vector<2xf32>, vector<2xf32>
  %r = vector.extract %v[%i] : f32 from vector<4xf32>
  return %r : f32
}
