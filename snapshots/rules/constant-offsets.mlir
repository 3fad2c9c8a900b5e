func.func @f(%x: index) -> index {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %a = arith.addi %x, %c3 : index
  %r = arith.subi %c8, %a : index
  return %r : index
}
