// The division stays above the opaque op.
func.func @f(%x: i32, %y: i32) -> i32 {
  %a = vector.broadcast %x : i32 to vector<2xi32>
  %b = arith.constant dense<[3, 5]> : vector<2xi32>
  %q = arith.divui %b, %a : vector<2xi32>
  "test.effect"() : () -> ()
  %r = vector.extract %q[1] : i32 from vector<2xi32>
  return %r : i32
}
