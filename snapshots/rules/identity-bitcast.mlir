func.func @f(%x: vector<4xf32>) -> vector<4xf32> {
  %r = vector.bitcast %x : vector<4xf32> to vector<4xf32>
  return %r : vector<4xf32>
}
