// The body of each kind of loop is folded, and a later value of the counter's name is no use of it.
func.func @f(%m: memref<?xf32>, %n: index, %v: vector<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  omp.teams {
    omp.distribute {
      omp.simd {
        omp.loop_nest (%i) : index = (%c0) to (%n) step (%c1) {
          %lane = vector.extract %v[%c1] : f32 from vector<4xf32>
          memref.store %lane, %m[%i] : memref<?xf32>
          omp.yield
        }
      } {omp.composite}
    } {omp.composite}
    omp.terminator
  }
  omp.parallel {
    omp.taskloop {
      omp.loop_nest (%i) : index = (%c0) to (%n) step (%c1) {
        %j = arith.addi %i, %c0 : index
        memref.store %x, %m[%j] : memref<?xf32>
        omp.yield
      }
    }
    %i = arith.addi %n, %c0 : index
    memref.store %x, %m[%i] : memref<?xf32>
    omp.terminator
  }
  return
}
