func.func @f(%x: index) -> index {
  %c3 = arith.constant 3 : index
  %a = arith.muli %x, %c3 : index
  %r = arith.muli %c3, %a : index
  return %r : index
}
