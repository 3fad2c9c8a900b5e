func.func @f(%v: vector<4xf32>) -> vector<30x20x4xf32> {
  %a = vector.broadcast %v : vector<4xf32> to vector<20x4xf32>
  %r = vector.broadcast %a : vector<20x4xf32> to vector<30x20x4xf32>
  return %r : vector<30x20x4xf32>
}
