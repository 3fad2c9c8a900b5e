// flags: --target llvm
// %2 folds to the literal of %3. The divisions are the same ops in either layout, before those two merge too.
func.func @f(%a0: vector<4xi1>) -> (vector<4x4xi1>, vector<4x4xi1>) {
  %0 = vector.constant_mask [4, 4] : vector<4x4xi1>
  %1 = arith.constant dense<true> : vector<4x4xi1>
  %2 = arith.xori %0, %1 : vector<4x4xi1>
  %3 = arith.constant dense<false> : vector<4x4xi1>
  %4 = arith.divui %2, %3 exact : vector<4x4xi1>
  %5 = arith.divui %4, %2 : vector<4x4xi1>
  %6 = arith.constant dense<true> : vector<4x4xi1>
  %7 = arith.divui %6, %5 : vector<4x4xi1>
  %8 = vector.transpose %7, [1, 0] : vector<4x4xi1> to vector<4x4xi1>
  %9 = vector.insert %a0, %7[3] : vector<4xi1> into vector<4x4xi1>
  return %9, %8 : vector<4x4xi1>, vector<4x4xi1>
}
