// flags: --target llvm
// The mask gets no -1, with which an n-D shuffle does not lower.
func.func @f(%v: vector<4x2xf32>) -> vector<4x2xf32> {
  %poison = ub.poison : vector<4x2xf32>
  %r = vector.shuffle %v, %poison [0, 2, 4, 6] : vector<4x2xf32>, vector<4x2xf32>
  return %r : vector<4x2xf32>
}
