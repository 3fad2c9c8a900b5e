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

func.func @no_lane_accessed(%m: memref<?xf32>, %t: tensor<?xf32>, %i: index, %at: vector<2xi32>, %v: vector<2xf32>) -> (vector<2xf32>, tensor<?xf32>) {
  %none = arith.constant dense<false> : vector<2xi1>
  %l = vector.maskedload %m[%i], %none, %v : memref<?xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  %s = vector.scatter %t[%i] [%at], %none, %v : tensor<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<?xf32>
  return %l, %s : vector<2xf32>, tensor<?xf32>
}

// Only the first offsets count up, and the scatter's alignment is that of each lane.
func.func @offsets_that_may_count_up(%m: memref<?xf32>, %i: index, %mask: vector<2xi1>, %v: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %up = arith.constant dense<[0, 1]> : vector<2xi32>
  %down = arith.constant dense<[1, 0]> : vector<2xi32>
  %same = arith.constant dense<0> : vector<2xi32>
  %a = vector.gather %m[%i] [%up], %mask, %v : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  %b = vector.gather %m[%i] [%down], %mask, %v : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  %c = vector.gather %m[%i] [%same], %mask, %v : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  vector.scatter %m[%i] [%up], %mask, %v {alignment = 4} : memref<?xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  return %a, %b, %c : vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// The rows of an expanding load follow each other in memory, and those of a plain load do not.
func.func @expanded_rows(%m: memref<?x?xf32>, %i: index, %v: vector<2x2xf32>) -> vector<2x2xf32> {
  %all = arith.constant dense<true> : vector<2x2xi1>
  %r = vector.expandload %m[%i, %i], %all, %v : memref<?x?xf32>, vector<2x2xi1>, vector<2x2xf32> into vector<2x2xf32>
  return %r : vector<2x2xf32>
}
