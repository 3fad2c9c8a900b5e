// The two results are one op, although its operand joins nothing.
// flags: --target llvm
func.func @f(%a0: vector<2x4x[2]xtf32>, %a1: index) -> (vector<4x[1]xtf32>, vector<2x4x[1]xtf32>) {
  %0 = arith.constant dense<0x23DEA> : vector<2x4x[2]xtf32>
  %1 = arith.constant dense<false> : vector<2x4x[2]xi1>
  %2 = arith.select %1, %a0, %0 : vector<2x4x[2]xi1>, vector<2x4x[2]xtf32>
  %3, %4 = vector.deinterleave %2 : vector<2x4x[2]xtf32> -> vector<2x4x[1]xtf32>
  %5 = vector.extract %4[%a1] : vector<4x[1]xtf32> from vector<2x4x[1]xtf32>
  return %5, %3 : vector<4x[1]xtf32>, vector<2x4x[1]xtf32>
}
