func.func @f(%x: i32, %y: i32) -> i32 {
  %minus = arith.constant -1 : i32
  %n = arith.muli %y, %minus : i32
  %r = arith.addi %x, %n : i32
  return %r : i32
}
