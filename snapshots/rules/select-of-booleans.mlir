func.func @f(%b: i1) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = arith.select %b, %one, %zero : i32
  return %r : i32
}
