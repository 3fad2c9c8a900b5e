func.func @f(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  return %r : f32
}
