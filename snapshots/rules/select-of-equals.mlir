func.func @f(%x: i32, %y: i32) -> i32 {
  %same = arith.cmpi eq, %x, %y : i32
  %r = arith.select %same, %x, %y : i32
  return %r : i32
}
