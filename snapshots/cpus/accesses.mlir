// flags: --target avx2

// Adjacent loads become one, and so do adjacent stores.
func.func @joined(%from: memref<?xf32>, %to: memref<?xf32>, %i: index) {
  %c4 = arith.constant 4 : index
  %j = arith.addi %i, %c4 : index
  %high = vector.load %from[%j] : memref<?xf32>, vector<4xf32>
  %low = vector.load %from[%i] : memref<?xf32>, vector<4xf32>
  vector.store %low, %to[%i] : memref<?xf32>, vector<4xf32>
  vector.store %high, %to[%j] : memref<?xf32>, vector<4xf32>
  return
}

// Each store may write what the next load reads, so nothing is joined.
func.func @may_alias(%from: memref<?xf32>, %to: memref<?xf32>, %i: index) {
  %c4 = arith.constant 4 : index
  %j = arith.addi %i, %c4 : index
  %low = vector.load %from[%i] : memref<?xf32>, vector<4xf32>
  vector.store %low, %to[%i] : memref<?xf32>, vector<4xf32>
  %high = vector.load %from[%j] : memref<?xf32>, vector<4xf32>
  vector.store %high, %to[%j] : memref<?xf32>, vector<4xf32>
  return
}

// In one memref, the cells are known to differ.
func.func @in_place(%m: memref<?xf32>, %i: index) {
  %c4 = arith.constant 4 : index
  %j = arith.addi %i, %c4 : index
  %low = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  %a = arith.negf %low : vector<4xf32>
  vector.store %a, %m[%i] : memref<?xf32>, vector<4xf32>
  %high = vector.load %m[%j] : memref<?xf32>, vector<4xf32>
  %b = arith.negf %high : vector<4xf32>
  vector.store %b, %m[%j] : memref<?xf32>, vector<4xf32>
  return
}

// Cell 3 is not read, before or after.
func.func @gap(%m: memref<8xi32>) -> vector<6xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %low = vector.load %m[%c0] : memref<8xi32>, vector<3xi32>
  %high = vector.load %m[%c4] : memref<8xi32>, vector<3xi32>
  %both = vector.shuffle %low, %high [0, 1, 2, 3, 4, 5] : vector<3xi32>, vector<3xi32>
  return %both : vector<6xi32>
}

// Rows with no gap between them are read through a flat view.
func.func @rows(%m: memref<?x2xf64>, %i: index) -> vector<4xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %j = arith.addi %i, %c1 : index
  %low = vector.load %m[%i, %c0] : memref<?x2xf64>, vector<2xf64>
  %high = vector.load %m[%j, %c0] : memref<?x2xf64>, vector<2xf64>
  %both = vector.shuffle %low, %high [0, 1, 2, 3] : vector<2xf64>, vector<2xf64>
  return %both : vector<4xf64>
}

func.func @slice(%m: memref<?xf32>, %i: index) -> vector<4xf32> {
  %all = vector.load %m[%i] : memref<?xf32>, vector<16xf32>
  %some = vector.extract_strided_slice %all {offsets = [10], sizes = [4], strides = [1]} : vector<16xf32> to vector<4xf32>
  return %some : vector<4xf32>
}

// What an access promises is not lost.
func.func @hinted(%m: memref<?xf32>, %i: index) -> f32 {
  %all = vector.load %m[%i] {nontemporal = true} : memref<?xf32>, vector<8xf32>
  %one = vector.extract %all[5] : f32 from vector<8xf32>
  return %one : f32
}
