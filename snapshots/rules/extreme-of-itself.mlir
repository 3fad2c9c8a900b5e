func.func @f(%x: f32) -> f32 {
  %r = arith.maximumf %x, %x : f32
  return %r : f32
}
