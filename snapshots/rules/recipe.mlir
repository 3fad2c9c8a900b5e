func.func @f(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<3xf32> {
  %x = vector.extract %a[1] : f32 from vector<2xf32>
  %y = vector.extract %b[0] : f32 from vector<2xf32>
  %r = vector.from_elements %x, %y, %x : vector<3xf32>
  return %r : vector<3xf32>
}
