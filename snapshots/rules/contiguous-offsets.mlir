func.func @f(%base: memref<?xf32>, %i: index, %m: vector<4xi1>, %pass: vector<4xf32>) -> vector<4xf32> {
  %step = vector.step : vector<4xindex>
  %r = vector.gather %base[%i] [%step], %m, %pass : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %r : vector<4xf32>
}
