func.func @f(%x: f32, %y: f32) -> i1 {
  %true = arith.constant true
  %less = arith.cmpf olt, %x, %y : f32
  %r = arith.xori %less, %true : i1
  return %r : i1
}
