// flags: --target generic
// What becomes of the step does not depend on the islands before it.
func.func @f(%a0: memref<11xi4>, %a1: index, %a2: vector<8xi4>, %a3: memref<11xi1>, %a4: index, %a5: vector<8xi1>) -> (vector<4xindex>, vector<8xindex>, vector<8xi4>) {
  %0 = arith.constant dense<true> : vector<8xi1>
  %1 = vector.step : vector<8xindex>
  %2 = vector.gather %a0[%a1] [%1], %0, %a2 : memref<11xi4>, vector<8xindex>, vector<8xi1>, vector<8xi4> into vector<8xi4>
  %3 = arith.constant dense<1> : vector<8xindex>
  %4 = arith.divui %1, %3 : vector<8xindex>
  %5 = arith.constant dense<true> : vector<4xi1>
  %6 = arith.index_cast %5 : vector<4xi1> to vector<4xindex>
  %7 = vector.step : vector<8xindex>
  vector.scatter %a3[%a4] [%7], %a5, %0 : memref<11xi1>, vector<8xindex>, vector<8xi1>, vector<8xi1>
  return %6, %4, %2 : vector<4xindex>, vector<8xindex>, vector<8xi4>
}
