// flags: --unroll
// The outer loop walks memory and stays. The inner bound is computed, and the position is carried.
func.func @f(%m: memref<8xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c3 = arith.constant 3 : index
  %two = arith.addi %c1, %c1 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %end = scf.for %j = %c0 to %two step %c1 iter_args(%at = %c0) -> index {
      %lane = vector.extract %v[%at] : f32 from vector<4xf32>
      memref.store %lane, %m[%i] {acme.volatile} : memref<8xf32>
      %next = arith.addi %at, %c3 : index
      scf.yield %next : index
    }
  }
  return
}
