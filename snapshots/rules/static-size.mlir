func.func @f(%m: memref<?x8xf32>) -> index {
  %c1 = arith.constant 1 : index
  %r = memref.dim %m, %c1 : memref<?x8xf32>
  return %r : index
}
