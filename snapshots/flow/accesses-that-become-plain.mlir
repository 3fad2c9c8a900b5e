// Neither write is known to cover the other until both are seen to be in bounds.
func.func @f(%v: vector<3xi32>, %w: vector<3xi32>, %m: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%c0] : vector<3xi32>, memref<3xi32>
  vector.transfer_write %w, %m[%c0] : vector<3xi32>, memref<3xi32>
  return
}
