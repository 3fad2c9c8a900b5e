// vector.load needs a stride of 1, and a masked load reads neighbours in memory.
func.func @strided(%base: memref<?xf32, strided<[2]>>, %i: index, %m: vector<4xi1>, %pass: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %all = arith.constant dense<true> : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %a = vector.maskedload %base[%i], %all, %pass : memref<?xf32, strided<[2]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %b = vector.gather %base[%i] [%step], %m, %pass : memref<?xf32, strided<[2]>>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

// As i2, the offsets are 0, 1, -2 and -1.
func.func @narrow_offsets(%base: memref<?xf32>, %i: index, %m: vector<4xi1>, %x: vector<4xf32>) {
  %offsets = arith.constant dense<[0, 1, 2, 3]> : vector<4xi2>
  vector.scatter %base[%i] [%offsets], %m, %x : memref<?xf32>, vector<4xi2>, vector<4xi1>, vector<4xf32>
  return
}

// The load keeps its alignment, and its place before the store.
func.func @order(%base: memref<?xf32>, %i: index, %x: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %all = arith.constant dense<true> : vector<4xi1>
  %a = vector.expandload %base[%i], %all, %x {alignment = 16} : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %base[%i], %all, %x : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %b = vector.load %base[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

// This cast adds to what is known, and stays.
func.func @cast_to_static(%base: memref<?xf32>, %i: index) -> vector<4xf32> {
  %cast = memref.cast %base : memref<?xf32> to memref<8xf32>
  %r = vector.load %cast[%i] : memref<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
