// Lanes 2 and 3 of %b may be zero, so the division stays behind the shuffles.
func.func @f(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %x = vector.shuffle %a, %a [0, 0, 1, 1] : vector<4xi32>, vector<4xi32>
  %y = vector.shuffle %b, %b [0, 0, 1, 1] : vector<4xi32>, vector<4xi32>
  %r = arith.divsi %x, %y : vector<4xi32>
  return %r : vector<4xi32>
}
