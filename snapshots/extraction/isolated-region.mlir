// The region used nothing from above, so it gets a constant of its own.
func.func @f(%v: vector<4xf32>) -> f32 {
  %one = arith.constant 1.0 : f32
  "test.isolated"() ({
    %c = arith.constant dense<1.0> : vector<4xf32>
    %x = vector.extract %c[0] : f32 from vector<4xf32>
    "test.use"(%x) : (f32) -> ()
  }) : () -> ()
  return %one : f32
}
