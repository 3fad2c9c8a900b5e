func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %r = arith.subi %sum, %x : i32
  return %r : i32
}
