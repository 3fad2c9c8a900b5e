func.func @f(%v: vector<4xf32>, %i: index) -> vector<4xf32> {
  %x = vector.extract %v[%i] : f32 from vector<4xf32>
  %r = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
