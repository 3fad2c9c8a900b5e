// flags: --unroll
// At 32 bits the loop ends at 2, and at 64 it does not run.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @f(%v: vector<4xf32>, %x: f32) -> vector<4xf32> {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %end = arith.constant -4294967294 : index
    %r = scf.for %i = %zero to %end step %one iter_args(%a = %v) -> vector<4xf32> {
      %b = vector.insert %x, %a[%i] : f32 into vector<4xf32>
      scf.yield %b : vector<4xf32>
    }
    return %r : vector<4xf32>
  }
}
