func.func @f(%x: f32, %v: vector<4xf32>, %m: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  memref.store %x, %m[%c3] : memref<8xf32>
  vector.store %v, %m[%c0] : memref<8xf32>, vector<4xf32>
  return
}
