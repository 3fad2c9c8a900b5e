func.func @f(%base: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %m = arith.constant dense<false> : vector<4xi1>
  %r = vector.transfer_read %base[%i], %pad, %m : memref<?xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
