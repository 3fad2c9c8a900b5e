// flags: --target llvm --single-fold
// The write may be out of bounds where the loop does not run, so it must not go before the loop.
func.func @f(%a0: index, %a1: index, %a2: index, %a3: vector<6xi8>, %a4: vector<2x3x2xi8>, %a5: tensor<3x3x3xi8>, %a6: index, %a7: i8, %a8: memref<?x12x?xi8>, %a9: index, %a10: index, %a11: index, %a12: vector<2x3x2x2xi16>, %a13: vector<2x3x2x2xi1>) -> () {
  %0 = scf.for %1 = %a0 to %a1 step %a2 iter_args(%2 = %a3) -> (vector<6xi8>) {
    %3 = vector.transfer_write %a4, %a5[%a6, %a6, %a6] {in_bounds = [false, false, false], permutation_map = affine_map<(d0, d1, d2) -> (d1, d0, d2)>} : vector<2x3x2xi8>, tensor<3x3x3xi8>
    %4 = vector.transfer_write %a4, %3[%a6, %a6, %a6] {in_bounds = [false, true, false], permutation_map = affine_map<(d0, d1, d2) -> (d1, d0, d2)>} : vector<2x3x2xi8>, tensor<3x3x3xi8>
    %5 = vector.transfer_read %4[%a6, %a6, %a6], %a7 {in_bounds = [false, false, true, false], permutation_map = affine_map<(d0, d1, d2) -> (d1, d0, 0, d2)>} : tensor<3x3x3xi8>, vector<2x3x2x2xi8>
    vector.scatter %a8[%a9, %a10, %a11] [%a12], %a13, %5 : memref<?x12x?xi8>, vector<2x3x2x2xi16>, vector<2x3x2x2xi1>, vector<2x3x2x2xi8>
    scf.yield %2 : vector<6xi8>
  }
  return
}
