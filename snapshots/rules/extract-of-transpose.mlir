func.func @f(%v: vector<2x3xf32>, %i: index) -> f32 {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %r = vector.extract %t[%i, 1] : f32 from vector<3x2xf32>
  return %r : f32
}
