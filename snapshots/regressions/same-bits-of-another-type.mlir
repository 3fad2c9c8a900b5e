// %1 holds the numbers 2 and 3 too, but as indices.
func.func @f(%a0: index, %a1: vector<1xi3>) -> (i3, vector<8xindex>) {
  %0 = vector.step : vector<8xindex>
  %1 = vector.insert %a0, %0[7] : index into vector<8xindex>
  %2 = vector.to_elements %a1 : vector<1xi3>
  %3 = arith.constant dense<[-3, 3, 3, 2]> : vector<4xi3>
  %4 = vector.insert %2, %3[0] : i3 into vector<4xi3>
  %5 = vector.extract %4[%a0] : i3 from vector<4xi3>
  return %5, %1 : i3, vector<8xindex>
}
