// Right, with --unroll: output that parses.
// flags: --unroll
func.func @f(%v: vector<4xf32>, %w: vector<4xf32>, %m: memref<8xf32>, %i: index, %c: i1, %s: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %k = %c0 to %c4 step %c1 {
    %e = vector.extract %v[%k] : f32 from vector<4xf32>
    vector.print %e : f32 punctuation <comma>
    vector.print
  }
  return
}
