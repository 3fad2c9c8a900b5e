func.func @f(%x: f32, %v: vector<4xf32>) -> vector<4xf32> {
  %m = vector.constant_mask [2] : vector<4xi1>
  %w = vector.insert %x, %v[3] : f32 into vector<4xf32>
  %r = arith.select %m, %w, %v : vector<4xi1>, vector<4xf32>
  return %r : vector<4xf32>
}
