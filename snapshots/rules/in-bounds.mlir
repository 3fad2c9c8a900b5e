func.func @f(%base: memref<8xf32>, %pad: f32) -> vector<4xf32> {
  %c4 = arith.constant 4 : index
  %r = vector.transfer_read %base[%c4], %pad : memref<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
