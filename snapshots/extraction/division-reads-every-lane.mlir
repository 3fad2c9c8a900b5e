// Lane 3 of the quotient is not read, but without the insert it might divide by zero.
func.func @f(%a: vector<4xi32>, %b: vector<4xi32>, %x: i32) -> vector<3xi32> {
  %w = vector.insert %x, %b[3] : i32 into vector<4xi32>
  %q = arith.divui %a, %w : vector<4xi32>
  %r = vector.shuffle %q, %a [2, 0, 7] : vector<4xi32>, vector<4xi32>
  return %r : vector<3xi32>
}
