func.func @f(%b: i1, %x: f32, %y: f32, %z: f32) -> f32 {
  %inner = arith.select %b, %x, %y : f32
  %r = arith.select %b, %inner, %z : f32
  return %r : f32
}
