func.func @f(%b: i1, %x: f32, %y: f32) -> f32 {
  %true = arith.constant true
  %not = arith.xori %b, %true : i1
  %r = arith.select %not, %x, %y : f32
  return %r : f32
}
