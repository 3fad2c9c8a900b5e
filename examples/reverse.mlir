func.func @reverse(%v: vector<3xf32>) -> (vector<3xf32>, f32) {
  %x = vector.extract %v[0] : f32 from vector<3xf32>
  %z = vector.extract %v[2] : f32 from vector<3xf32>
  %a = vector.insert %z, %v[0] : f32 into vector<3xf32>
  %b = vector.insert %x, %a[2] : f32 into vector<3xf32>
  %at = arith.constant -2 : index
  %e = vector.extract %b[%at] : f32 from vector<3xf32>
  return %b, %e : vector<3xf32>, f32
}
