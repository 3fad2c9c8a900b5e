func.func @f(%a: vector<2x4xf32>, %b: vector<2x4xf32>, %i: index) -> f32 {
  %v = vector.shuffle %a, %b [3, 0] : vector<2x4xf32>, vector<2x4xf32>
  %r = vector.extract %v[0, %i] : f32 from vector<2x4xf32>
  return %r : f32
}
