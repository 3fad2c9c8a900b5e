// The position folds in place, and the attribute and the location stay.
func.func @f(%v: vector<4xf32>) -> f32 {
  %at = arith.constant 9 : index
  %r = vector.extract %v[%at] {acme.tag} : f32 from vector<4xf32> loc("k.py":1:2)
  return %r : f32
}
