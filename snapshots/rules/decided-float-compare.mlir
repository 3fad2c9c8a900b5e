func.func @f(%x: f32) -> i1 {
  %nan = arith.constant 0x7FC00000 : f32
  %r = arith.cmpf olt, %x, %nan : f32
  return %r : i1
}
