func.func @f(%x: f32) -> f32 {
  %a = arith.bitcast %x : f32 to i32
  %r = arith.bitcast %a : i32 to f32
  return %r : f32
}
