func.func @f(%a: vector<4xf32>, %b: vector<4xf32>, %x: f32) -> vector<3xf32> {
  %w = vector.insert %x, %a[3] : f32 into vector<4xf32>
  %sum = arith.addf %w, %b : vector<4xf32>
  %r = vector.shuffle %sum, %b [2, 0, 7] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}
