func.func @f(%v: vector<4xf32>, %w: vector<4xf32>, %m: memref<?xf32>, %i: index) -> vector<4xf32> {
  %j = affine.apply affine_map<(d0) -> (d0 + 4)>(%i)
  vector.store %v, %m[%i] : memref<?xf32>, vector<4xf32>
  vector.store %w, %m[%j] : memref<?xf32>, vector<4xf32>
  %r = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
