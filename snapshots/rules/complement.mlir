func.func @f(%x: i32) -> i32 {
  %ones = arith.constant -1 : i32
  %not = arith.xori %x, %ones : i32
  %r = arith.andi %x, %not : i32
  return %r : i32
}
