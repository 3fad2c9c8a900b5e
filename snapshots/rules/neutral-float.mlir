func.func @f(%x: vector<4xf32>) -> vector<4xf32> {
  %one = arith.constant dense<1.0> : vector<4xf32>
  %r = arith.mulf %x, %one : vector<4xf32>
  return %r : vector<4xf32>
}
