// flags: --single-fold
// One step gives position -1, never the invalid -2.
func.func @f(%v: vector<16xf32>) -> f32 {
  %at = arith.constant -2 : index
  %r = vector.extract %v[%at] : f32 from vector<16xf32>
  return %r : f32
}
