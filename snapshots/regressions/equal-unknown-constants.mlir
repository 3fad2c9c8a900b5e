// Once the two constants are one, the shuffle takes its lanes from one operand.
func.func @f() -> vector<4xi32> {
  %a = arith.constant dense_resource<weights> : vector<3xi32>
  %b = arith.constant dense_resource<weights> : vector<3xi32>
  %r = vector.shuffle %a, %b [3, 2, 5, 1] : vector<3xi32>, vector<3xi32>
  return %r : vector<4xi32>
}
