func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c8 {
    memref.store %x, %m[%i] : memref<?xf32>
  }
  return
}
