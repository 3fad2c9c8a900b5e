func.func @f(%x: i8) -> i32 {
  %a = arith.extui %x : i8 to i16
  %r = arith.extsi %a : i16 to i32
  return %r : i32
}
