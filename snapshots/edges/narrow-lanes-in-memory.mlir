// A vector packs these lanes and a memref pads them, so no access becomes another.
func.func @stay(%bits: memref<8xi1>, %nibbles: memref<8xi4>, %triples: memref<8xi24>, %longs: memref<8xf80>,
    %b: vector<4xi1>, %n: vector<4xi4>, %t: vector<4xi24>, %l: vector<4xf80>, %i: index) -> (vector<4xf80>, vector<4xi4>) {
  %zero = arith.constant 0 : index
  %all = arith.constant dense<true> : vector<4xi1>
  %step = vector.step : vector<4xindex>
  vector.scatter %triples[%i] [%step], %b, %t : memref<8xi24>, vector<4xindex>, vector<4xi1>, vector<4xi24>
  vector.maskedstore %nibbles[%i], %all, %n : memref<8xi4>, vector<4xi1>, vector<4xi4>
  vector.compressstore %bits[%i], %all, %b : memref<8xi1>, vector<4xi1>, vector<4xi1>
  vector.transfer_write %t, %triples[%i], %all {in_bounds = [true]} : vector<4xi24>, memref<8xi24>
  vector.transfer_write %b, %bits[%zero] : vector<4xi1>, memref<8xi1>
  vector.mask %all { vector.transfer_write %n, %nibbles[%i] : vector<4xi4>, memref<8xi4> } : vector<4xi1>
  %expanded = vector.expandload %longs[%i], %all, %l : memref<8xf80>, vector<4xi1>, vector<4xf80> into vector<4xf80>
  %loaded = vector.maskedload %nibbles[%i], %all, %n : memref<8xi4>, vector<4xi1>, vector<4xi4> into vector<4xi4>
  return %expanded, %loaded : vector<4xf80>, vector<4xi4>
}

// An access of no lane has no image, and a tensor no addresses.
func.func @fold(%bits: memref<8xi1>, %tensor: tensor<8xi1>, %b: vector<4xi1>, %i: index) -> tensor<8xi1> {
  %all = arith.constant dense<true> : vector<4xi1>
  %none = arith.constant dense<false> : vector<4xi1>
  vector.maskedstore %bits[%i], %none, %b : memref<8xi1>, vector<4xi1>, vector<4xi1>
  %r = vector.transfer_write %b, %tensor[%i], %all : vector<4xi1>, tensor<8xi1>
  return %r : tensor<8xi1>
}
