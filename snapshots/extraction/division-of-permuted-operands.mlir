// Every lane was divided before, so one shuffle of the quotient will do.
func.func @f(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %x = vector.shuffle %a, %a [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
  %y = vector.shuffle %b, %b [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
  %r = arith.divsi %x, %y : vector<4xi32>
  return %r : vector<4xi32>
}
