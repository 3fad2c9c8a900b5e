func.func @f(%x: vector<4xf32>, %y: vector<4xf32>) -> vector<4xf32> {
  %m = arith.constant dense<false> : vector<4xi1>
  %r = arith.select %m, %x, %y : vector<4xi1>, vector<4xf32>
  return %r : vector<4xf32>
}
