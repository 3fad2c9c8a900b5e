func.func @f(%x: vector<4xf32>) -> vector<4xf32> {
  %p = ub.poison : vector<4xf32>
  %r = arith.addf %x, %p : vector<4xf32>
  return %r : vector<4xf32>
}
