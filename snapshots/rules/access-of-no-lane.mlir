func.func @f(%base: memref<?xf32>, %i: index, %x: vector<4xf32>) {
  %m = arith.constant dense<false> : vector<4xi1>
  vector.maskedstore %base[%i], %m, %x : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}
