// flags: --disable-rule reduction-over-nothing

// A reduction of no dimension ignores its accumulator, so %x would be lost there.
func.func @addend_stays_outside(%v: vector<4xi32>, %x: vector<4xi32>) -> vector<4xi32> {
  %zero = arith.constant dense<0> : vector<4xi32>
  %same = vector.multi_reduction <add>, %v, %zero [] : vector<4xi32> to vector<4xi32>
  %r = arith.addi %same, %x : vector<4xi32>
  return %r : vector<4xi32>
}
