// flags: --unroll
// Neither counter alone gives a position, and the inner bound is the outer counter.
func.func @lower_triangle(%v: vector<9xf32>, %dest: vector<9xf32>) -> vector<9xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%outer = %dest) -> vector<9xf32> {
    %row = arith.muli %i, %c3 : index
    %s = scf.for %j = %c0 to %i step %c1 iter_args(%inner = %outer) -> vector<9xf32> {
      %at = arith.addi %row, %j : index
      %lane = vector.extract %v[%at] : f32 from vector<9xf32>
      %next = vector.insert %lane, %inner[%at] : f32 into vector<9xf32>
      scf.yield %next : vector<9xf32>
    }
    scf.yield %s : vector<9xf32>
  }
  return %r : vector<9xf32>
}
