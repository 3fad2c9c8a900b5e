// flags: --target neon

// These come out in the forms that LLVM makes ld3 and st3 of.
func.func @parted(%m: memref<4x3xf32>) -> vector<3x4xf32> {
  %c0 = arith.constant 0 : index
  %records = vector.load %m[%c0, %c0] : memref<4x3xf32>, vector<4x3xf32>
  %fields = vector.transpose %records, [1, 0] : vector<4x3xf32> to vector<3x4xf32>
  return %fields : vector<3x4xf32>
}

func.func @joined(%fields: vector<3x4xf32>, %m: memref<4x3xf32>) {
  %c0 = arith.constant 0 : index
  %records = vector.transpose %fields, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  vector.store %records, %m[%c0, %c0] : memref<4x3xf32>, vector<4x3xf32>
  return
}
