func.func @f(%base: memref<8xf32>, %i: index) -> vector<4xf32> {
  %cast = memref.cast %base : memref<8xf32> to memref<?xf32>
  %r = vector.load %cast[%i] : memref<?xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
