// A use before its definition goes to the next definition of its name, even one in a region beside it.
func.func @region_after_the_use(%n: index, %c: i1) {
  %z = arith.constant 0 : index
  cf.br ^first
^second:
  vector.print %y : index
  scf.for %x = %z to %n step %n {
    vector.print %x : index
  }
  return
^first:
  %x = arith.muli %n, %n : index
  %y = arith.addi %x, %z : index
  cf.br ^second
}
func.func @argument_of_a_block(%n: index, %c: i1) {
  %z = arith.constant 0 : index
  cf.cond_br %c, ^first(%n : index), ^first(%z : index)
^second:
  scf.for %x = %z to %n step %n {
    %s = arith.subi %x, %y : index
    vector.print %s : index
  }
  return
^first(%x: index):
  %y = arith.addi %x, %z : index
  cf.br ^second
}
func.func @name_of_its_own(%n: index) {
  %z = arith.constant 0 : index
  cf.br ^first
^second:
  vector.print %y : index
  return
^first:
  %x = arith.muli %n, %n : index
  %y = arith.addi %x, %z : index
  cf.br ^second
}
