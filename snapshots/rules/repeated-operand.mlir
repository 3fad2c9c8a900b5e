func.func @f(%x: i32, %y: i32) -> i32 {
  %a = arith.andi %x, %y : i32
  %r = arith.andi %x, %a : i32
  return %r : i32
}
