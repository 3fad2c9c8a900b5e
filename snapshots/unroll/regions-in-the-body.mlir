// flags: --unroll
// Each copy of an opaque op keeps its attributes, its location and its regions.
func.func @f(%v: vector<2xf32>, %x: f32, %c: i1, %n: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %x, %b = %x) -> (f32, f32) {
    // A comment is kept once.
    %picked = scf.if %c -> f32 {
      %lane = vector.extract %v[%i] : f32 from vector<2xf32>
      scf.yield %lane : f32
    } else {
      scf.yield %a : f32
    } {acme.likely} loc("k.py":4:2)
    %sum = scf.for %k = %i to %n step %c1 iter_args(%s = %b) -> f32 {
      %t = arith.addf %s, %picked : f32
      scf.yield %t : f32
    }
    scf.execute_region {
      cf.cond_br %c, ^next(%sum : f32), ^next(%x : f32)
    ^next(%shown: f32):
      vector.print %shown : f32
      scf.yield
    }
    scf.yield %sum, %picked : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}
