func.func @f(%x: vector<4xf32>, %y: vector<4xf32>) -> vector<2xf32> {
  %m = vector.constant_mask [2] : vector<4xi1>
  %s = arith.select %m, %x, %y : vector<4xi1>, vector<4xf32>
  %r = vector.shuffle %s, %s [3, 0] : vector<4xf32>, vector<4xf32>
  return %r : vector<2xf32>
}
