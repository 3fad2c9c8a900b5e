func.func @f(%x: vector<4xf32>, %y: vector<4xf32>) -> vector<4xf32> {
  %a = vector.shuffle %x, %x [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %b = vector.shuffle %y, %y [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %n = arith.negf %b : vector<4xf32>
  %r = arith.mulf %a, %n : vector<4xf32>
  return %r : vector<4xf32>
}
