!loose = memref<?x?xf32, strided<[?, 1], offset: ?>>
!rows = memref<?x?xf32, strided<[?, 1]>>
!wide = memref<?x?xf32, affine_map<(i, j)[s] -> (i * 16 + j + s)>>

// These add an offset, a stride, and that the rows have no gaps.
func.func @stay(%loose: !loose, %rows: !rows, %i: index, %v: vector<4xf32>) {
  %a = memref.cast %loose : !loose to !rows
  vector.store %v, %a[%i, %i] : !rows, vector<4xf32>
  %b = memref.cast %loose : !loose to !wide
  vector.store %v, %b[%i, %i] : !wide, vector<4xf32>
  %c = memref.cast %rows : !rows to memref<?x?xf32>
  vector.store %v, %c[%i, %i] : memref<?x?xf32>, vector<4xf32>
  return
}

func.func @go(%plain: memref<4x16xf32>, %wide: !wide, %i: index, %v: vector<4xf32>) {
  %a = memref.cast %plain : memref<4x16xf32> to !wide
  vector.store %v, %a[%i, %i] : !wide, vector<4xf32>
  %b = memref.cast %wide : !wide to !loose
  vector.store %v, %b[%i, %i] : !loose, vector<4xf32>
  return
}

func.func @encoding(%t: tensor<8xf32>, %i: index, %x: f32) -> vector<4xf32> {
  %a = tensor.cast %t : tensor<8xf32> to tensor<8xf32, "packed">
  %r = vector.transfer_read %a[%i], %x : tensor<8xf32, "packed">, vector<4xf32>
  return %r : vector<4xf32>
}
