// flags: --target llvm
// The first argument of the loop is made after the second, and recipes must still take it first.
func.func @f(%a0: vector<2x4x2xi2>, %a1: vector<4x2xi2>, %a2: vector<4x2xi2>, %a3: i1) -> (vector<2x4x2xi2>) {
  %0, %1 = affine.for %2 = 0 to 3 iter_args(%3 = %a0, %4 = %a0) -> (vector<2x4x2xi2>, vector<2x4x2xi2>) {
    %5 = vector.extract %4[1] : vector<4x2xi2> from vector<2x4x2xi2>
    %6 = math.absi %5 : vector<4x2xi2>
    %7 = vector.insert %6, %4[1] : vector<4x2xi2> into vector<2x4x2xi2>
    %8 = arith.subi %a1, %a2 : vector<4x2xi2>
    %9 = vector.insert %8, %7[0] : vector<4x2xi2> into vector<2x4x2xi2>
    affine.yield %9, %7 : vector<2x4x2xi2>, vector<2x4x2xi2>
  }
  %10 = vector.shuffle %0, %0 [0, 2, 1, 3] : vector<2x4x2xi2>, vector<2x4x2xi2>
  %11 = scf.if %a3 -> (vector<4x4x2xi2>) {
    scf.yield %10 : vector<4x4x2xi2>
  } else {
    scf.yield %10 : vector<4x4x2xi2>
  }
  %12 = vector.extract %11[3, 2] : vector<2xi2> from vector<4x4x2xi2>
  %13 = vector.insert %12, %1[1, 2] : vector<2xi2> into vector<2x4x2xi2>
  return %13 : vector<2x4x2xi2>
}
