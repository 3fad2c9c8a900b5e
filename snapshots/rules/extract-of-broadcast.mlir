func.func @f(%v: vector<2x1xf32>, %i: index) -> f32 {
  %b = vector.broadcast %v : vector<2x1xf32> to vector<3x2x4xf32>
  %r = vector.extract %b[1, %i, 3] : f32 from vector<3x2x4xf32>
  return %r : f32
}
