func.func @f(%x: i32) -> i1 {
  %zero = arith.constant 0 : i32
  %r = arith.cmpi ult, %x, %zero : i32
  return %r : i1
}
