func.func @f(%b: i1) -> i1 {
  %zero = arith.constant 0 : i8
  %a = arith.extui %b : i1 to i8
  %r = arith.cmpi ne, %a, %zero : i8
  return %r : i1
}
