// Empty braces hold a block only if the op's parser adds one.
module @known {
  %dead = arith.constant 1 : i32
}
test.single_no_terminator_custom_asm_op {
  %kept = arith.constant 1 : i32
  %dead = arith.constant 2 : i32
}
