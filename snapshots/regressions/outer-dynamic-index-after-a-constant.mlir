// %i stays in the last dimension, although the extract as it is written has a dynamic outer index.
func.func @f(%v: vector<3x2xi32>, %i: index) -> i32 {
  %t = vector.transpose %v, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %one = arith.constant 1 : index
  %r = vector.extract %t[%one, %i] : i32 from vector<2x3xi32>
  return %r : i32
}
