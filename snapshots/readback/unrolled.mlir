// flags: --unroll
// A name of the loop's body must not capture the use after the loop, which waits for a later block.
func.func @name_leaves_the_loop(%v: vector<2xf32>, %s: f32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  cf.br ^first
^second:
  scf.if %c {
    scf.for %i = %c0 to %c2 step %c1 {
      %x = vector.extract %v[%i] : f32 from vector<2xf32>
      vector.print %x : f32
    }
    vector.print %x : f32
  }
  return
^first:
  %x = arith.mulf %s, %s : f32
  cf.br ^second
}
// In the first trip the counter would be %c0, and the expression would have two arguments of one name.
func.func @counter_names_an_argument(%v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %x = vector.extract %v[%i] : f32 from vector<2xf32>
    vector.print %x : f32
    %r = emitc.expression %i, %c0 : (index, index) -> index {
      %t = emitc.sub %i, %c0 : (index, index) -> index
      emitc.yield %t : index
    }
  }
  return
}
func.func @copy_is_emptied(%v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %x = vector.extract %v[%i] : f32 from vector<2xf32>
    "x.scope"(%x) ({
      %dead = arith.mulf %x, %x : f32
    }) : (f32) -> ()
  }
  return
}
