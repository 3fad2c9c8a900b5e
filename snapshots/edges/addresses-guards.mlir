func.func @size_behind_a_cast(%m: memref<4x?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cast = memref.cast %m : memref<4x?xf32> to memref<?x?xf32>
  %rows = memref.dim %cast, %c0 : memref<?x?xf32>
  %columns = memref.dim %cast, %c1 : memref<?x?xf32>
  return %rows, %columns : index, index
}

func.func @size_behind_a_scatter(%t: tensor<?xf32>, %at: vector<4xi32>, %mask: vector<4xi1>, %v: vector<4xf32>) -> index {
  %c0 = arith.constant 0 : index
  %new = vector.scatter %t[%c0] [%at], %mask, %v : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  %size = tensor.dim %new, %c0 : tensor<?xf32>
  return %size : index
}

// One map would be cheaper, but would have 65 atoms, and 64 is the most that is modelled.
func.func @composition_too_long(%i: index, %j: index) -> index {
  %a = affine.apply affine_map<(i) -> (i mod 2 + i mod 3 + i mod 4 + i mod 5 + i mod 6 + i mod 7 + i mod 8 + i mod 9 + i mod 10 + i mod 11 + i mod 12 + i mod 13 + i mod 14 + i mod 15 + i mod 16 + i mod 17)>(%i)
  %b = affine.apply affine_map<(a, j) -> (a + j + j mod 2 + j mod 3 + j mod 4 + j mod 5 + j mod 6 + j mod 7 + j mod 8 + j mod 9 + j mod 10 + j mod 11 + j mod 12 + j mod 13 + j mod 14 + j mod 15 + j mod 16 + j mod 17)>(%a, %j)
  return %b : index
}
