func.func @f(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%same = %x) -> (f32) {
    vector.print %same : f32
    scf.yield %same : f32
  }
  return %r : f32
}
