func.func @f(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x, %product = %x) -> (f32, f32) {
    %next_sum = arith.addf %sum, %x : f32
    %next_product = arith.mulf %product, %x : f32
    scf.yield %next_sum, %next_product : f32, f32
  }
  return %r#1 : f32
}
