// flags: --target avx2
func.func @f(%m: memref<?xf32>, %i: index) -> f32 {
  %v = vector.load %m[%i] : memref<?xf32>, vector<16xf32>
  %r = vector.extract %v[5] : f32 from vector<16xf32>
  return %r : f32
}
