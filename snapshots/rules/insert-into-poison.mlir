func.func @f(%x: f32, %i: index) -> vector<4xf32> {
  %p = ub.poison : vector<4xf32>
  %r = vector.insert %x, %p[%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
