// flags: --target spirv
// No constant can be a ui8, so the e-graph of the first extract must not lend it to the second.
func.func @f(%a0: vector<1x1x1xui8>) -> (ui8, ui8) {
  %0 = arith.constant dense<[224, 66]> : vector<2xui8>
  %1 = vector.shape_cast %0 : vector<2xui8> to vector<1x1x2xui8>
  %2 = vector.extract %0[1] : ui8 from vector<2xui8>
  %3 = vector.insert_strided_slice %a0, %1 {offsets = [0, 0, 0], strides = [1, 1, 1]} : vector<1x1x1xui8> into vector<1x1x2xui8>
  %4 = vector.extract %3[0, 0] : vector<2xui8> from vector<1x1x2xui8>
  %5 = vector.extract %4[1] : ui8 from vector<2xui8>
  return %5, %2 : ui8, ui8
}
