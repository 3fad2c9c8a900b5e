// flags: --unroll
#rolled = #llvm.loop_unroll<disable = true>
func.func @f(%v: vector<4xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // It is marked not to be unrolled.
  scf.for %i = %c0 to %c4 step %c1 {
    %lane = vector.extract %v[%i] : f32 from vector<4xf32>
    vector.print %lane : f32
  } {loop_annotation = #llvm.loop_annotation<unroll = #rolled>}
  // The position would still be dynamic.
  scf.for %i = %c0 to %c4 step %c1 {
    %at = arith.addi %i, %n : index
    %lane = vector.extract %v[%at] : f32 from vector<4xf32>
    vector.print %lane : f32
  }
  // The bound is not constant.
  scf.for %i = %c0 to %n step %c1 {
    %lane = vector.extract %v[%i] : f32 from vector<4xf32>
    vector.print %lane : f32
  }
  return
}
