func.func @f(%x: f32, %y: f32) -> f32 {
  %n = arith.negf %y : f32
  %r = arith.addf %x, %n : f32
  return %r : f32
}
