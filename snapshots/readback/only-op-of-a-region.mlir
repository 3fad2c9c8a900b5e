// Empty braces hold a block only if the op's parser adds one.
module @known {
  %dead = arith.constant 1 : i32
}
gpu.module @kernels {
  %dead = arith.constant 1 : i32
}
func.func @f(%i: index, %c: i1) {
  scf.index_switch %i
  case 0 {
    vector.print %i : index
    scf.yield
  }
  default {
    %dead = arith.constant 1 : i32
  }
  memref.alloca_scope {
    %dead = arith.constant 1 : i32
  }
  gpu.warp_execute_on_lane_0(%i)[32] {
    %dead = arith.constant 1 : i32
  }
  emitc.if %c {
    %dead = arith.constant 1 : i32
  } else {
    %dead = arith.constant 1 : i32
  }
  return
}
test.single_no_terminator_custom_asm_op {
  %dead = arith.constant 1 : i32
  %kept = arith.constant 2 : i32
}
