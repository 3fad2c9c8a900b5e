// flags: --forbid vector.transpose
func.func @f(%v: vector<2x2xf32>) -> vector<2x2xf32> {
  %p = ub.poison : vector<2x2xf32>
  %e:4 = vector.to_elements %v : vector<2x2xf32>
  %r = vector.from_elements %e#0, %e#2, %e#1, %e#3 : vector<2x2xf32>
  return %r : vector<2x2xf32>
}
