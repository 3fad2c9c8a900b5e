// The loop holds one op, before and after.
func.func @f(%a: vector<2x2xf32>, %b: vector<2x2xf32>, %m: index, %n: index) -> index {
  %x = vector.extract %a[0, 1] : f32 from vector<2x2xf32>
  %y = vector.extract %b[1, 0] : f32 from vector<2x2xf32>
  %z = vector.extract %b[0, 0] : f32 from vector<2x2xf32>
  %w = vector.from_elements %x, %y, %z, %x : vector<4xf32>
  scf.for %i = %m to %n step %n {
    %s = vector.shuffle %w, %w [2, 0] : vector<4xf32>, vector<4xf32>
    "test.use"(%s) : (vector<2xf32>) -> ()
  }
  return %n : index
}
