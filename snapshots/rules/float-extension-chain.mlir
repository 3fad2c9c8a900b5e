func.func @f(%x: f16) -> f16 {
  %a = arith.extf %x : f16 to f32
  %r = arith.truncf %a : f32 to f16
  return %r : f16
}
