func.func @f(%b: i1, %x: f32) -> f32 {
  %r = arith.select %b, %x, %x : f32
  return %r : f32
}
