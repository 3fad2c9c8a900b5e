// The last pass must not meet what an earlier one has made of the same constants.
func.func @f(%a0: vector<2x1xi1>) -> (vector<2xf80>) {
  %0 = arith.constant dense<[[0x40049692317B08A59800, 0x4004E3EAB47D182ED000, 0x4005B6995194C5BE9000, 0x1], [0x40058E7E0961B07A1800, 0xC003A675187FC7E1F000, 0xC0019CA08AFE1FAFB000, 0x40059C8F2B9E285FE800]]> : vector<2x4xf80>
  %1 = vector.extract %0[0] : vector<4xf80> from vector<2x4xf80>
  %2 = ub.poison : vector<2x4xf80>
  %3 = vector.insert %1, %2[1] : vector<4xf80> into vector<2x4xf80>
  %4 = vector.fma %3, %3, %0 : vector<2x4xf80>
  %5 = vector.extract_strided_slice %4 {offsets = [0, 0], sizes = [2, 1], strides = [1, 1]} : vector<2x4xf80> to vector<2x1xf80>
  %6 = arith.constant dense<[0x4004E7B7C88B4749F000, 0x4005913B3E59236AA000]> : vector<2xf80>
  %7 = vector.mask %a0 { vector.multi_reduction <add>, %5, %6 [1] : vector<2x1xf80> to vector<2xf80> } : vector<2x1xi1> -> vector<2xf80>
  return %7 : vector<2xf80>
}
