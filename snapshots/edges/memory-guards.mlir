func.func @scatter_to_neighbours(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<4xf32>) {
  %offsets = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  vector.scatter %m[%i] [%offsets], %mask, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}

// The alignment is that of each active lane, and the first may be inactive.
func.func @aligned_gather_stays(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %other: vector<4xf32>) -> vector<4xf32> {
  %offsets = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %r = vector.gather %m[%i] [%offsets], %mask, %other {alignment = 8 : i64} : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %r : vector<4xf32>
}
