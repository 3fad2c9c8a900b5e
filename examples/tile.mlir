// The sums of the four rows of a tile.
func.func @row_sums(%tile: memref<4x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r0 = vector.load %tile[%c0, %c0] : memref<4x4xf32>, vector<4xf32>
  %r1 = vector.load %tile[%c1, %c0] : memref<4x4xf32>, vector<4xf32>
  %r2 = vector.load %tile[%c2, %c0] : memref<4x4xf32>, vector<4xf32>
  %r3 = vector.load %tile[%c3, %c0] : memref<4x4xf32>, vector<4xf32>
  %s0 = vector.reduction <add>, %r0 : vector<4xf32> into f32
  %s1 = vector.reduction <add>, %r1 : vector<4xf32> into f32
  %s2 = vector.reduction <add>, %r2 : vector<4xf32> into f32
  %s3 = vector.reduction <add>, %r3 : vector<4xf32> into f32
  %sums = vector.from_elements %s0, %s1, %s2, %s3 : vector<4xf32>
  return %sums : vector<4xf32>
}
