func.func @f(%x: vector<4xf32>, %y: vector<4xf32>) -> vector<4xf32> {
  %a = arith.addf %x, %y : vector<4xf32>
  %b = arith.addf %y, %x : vector<4xf32>
  %r = arith.mulf %a, %b : vector<4xf32>
  return %r : vector<4xf32>
}
