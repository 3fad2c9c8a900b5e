func.func @f(%x: f32, %y: f32) -> vector<8xf32> {
  %xs = vector.broadcast %x : f32 to vector<8xf32>
  %ys = vector.broadcast %y : f32 to vector<8xf32>
  %r = arith.addf %xs, %ys : vector<8xf32>
  return %r : vector<8xf32>
}
