// An argument that has the name of an operand is not that operand, and its region is still folded.
func.func @f(%v: vector<4xf32>) {
  %one = arith.constant 1 : index
  %i = arith.constant 1 : index
  test.isolated_region %i {
    %zero = arith.constant 0 : index
    %j = arith.addi %i, %zero : index
    %k = arith.addi %j, %j : index
    "x.use"(%k) : (index) -> ()
  }
  %lane = vector.extract %v[%i] : f32 from vector<4xf32>
  "x.use"(%one, %lane) : (index, f32) -> ()
  return
}
