func.func @f(%x: i8) -> i16 {
  %a = arith.extsi %x : i8 to i32
  %r = arith.trunci %a : i32 to i16
  return %r : i16
}
