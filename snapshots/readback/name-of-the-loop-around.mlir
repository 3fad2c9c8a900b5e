// What leaves the first loop cannot keep its name, which is the loop's too.
func.func @f(%c: i1, %v: vector<2xf32>, %m: index, %n: index) {
  scf.if %c {
    %x = scf.for %i = %m to %n step %n iter_args(%a = %v) -> (vector<2xf32>) {
      %lane = vector.extract %v[0] : f32 from vector<2xf32>
      %x = vector.from_elements %lane, %lane : vector<2xf32>
      %sum = arith.addf %a, %x : vector<2xf32>
      scf.yield %sum : vector<2xf32>
    }
    vector.print %x : vector<2xf32>
  }
  %x = arith.negf %v : vector<2xf32>
  vector.print %x : vector<2xf32>
  return
}
