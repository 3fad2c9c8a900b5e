// flags: --target avx512
// The load of one lane loses its user after it is made.
func.func @f(%a0: memref<32xindex>, %a1: index, %a2: index) -> () {
  %0 = vector.load %a0[%a1] : memref<32xindex>, vector<6xindex>
  %1 = vector.extract %0[3] : index from vector<6xindex>
  %2 = arith.ori %a2, %1 : index
  return
}
