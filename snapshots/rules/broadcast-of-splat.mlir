func.func @f(%x: f32) -> vector<100x2x[4]xf32> {
  %v = vector.broadcast %x : f32 to vector<[8]xf32>
  %w = vector.shape_cast %v : vector<[8]xf32> to vector<2x[4]xf32>
  %r = vector.broadcast %w : vector<2x[4]xf32> to vector<100x2x[4]xf32>
  return %r : vector<100x2x[4]xf32>
}
