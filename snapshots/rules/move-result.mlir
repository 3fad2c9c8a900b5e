func.func @f(%x: f32, %y: f32) -> vector<8xf32> {
  %a = vector.broadcast %x : f32 to vector<8xf32>
  %b = vector.broadcast %y : f32 to vector<8xf32>
  %r = arith.mulf %a, %b : vector<8xf32>
  return %r : vector<8xf32>
}
