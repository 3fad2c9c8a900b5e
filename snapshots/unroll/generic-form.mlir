// flags: --unroll
func.func @f(%v: vector<2xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  "scf.for"(%c0, %c2, %c1) ({
  ^bb0(%i: index):
    %0 = "vector.extract"(%v, %i) <{static_position = array<i64: -9223372036854775808>}> : (vector<2xi8>, index) -> i8
    %1:2 = "acme.split"(%0) {how = "evenly"} : (i8) -> (i4, i4)
    "acme.send"(%1#1) : (i4) -> ()
    "scf.yield"() : () -> ()
  }) : (index, index, index) -> ()
  return
}
