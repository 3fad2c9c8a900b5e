func.func @f(%v: vector<4xf32>) -> vector<3x2x4xf32> {
  %a = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %r = vector.broadcast %a : vector<2x4xf32> to vector<3x2x4xf32>
  return %r : vector<3x2x4xf32>
}
