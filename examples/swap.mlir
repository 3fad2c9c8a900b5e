func.func @swap(%v: vector<2xf32>) -> vector<2xf32> {
  %x = vector.extract %v[0] : f32 from vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  %a = vector.insert %y, %v[0] : f32 into vector<2xf32>
  %b = vector.insert %x, %a[1] : f32 into vector<2xf32>
  return %b : vector<2xf32>
}
