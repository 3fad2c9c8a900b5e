// flags: --single-fold

// With -1 in its mask, the second shuffle would not lower to LLVM either.
func.func @rows_of_poison_stay(%v: vector<2x4xf32>, %w: vector<2x4xf32>) -> vector<3x4xf32> {
  %poison = ub.poison : vector<3x4xf32>
  %s = vector.shuffle %v, %w [1, -1, 2] : vector<2x4xf32>, vector<2x4xf32>
  %r = vector.shuffle %s, %poison [2, 3, 0] : vector<3x4xf32>, vector<3x4xf32>
  return %r : vector<3x4xf32>
}

func.func @poison_that_gives_no_row_goes(%v: vector<2x4xf32>) -> vector<2x4xf32> {
  %poison = ub.poison : vector<2x4xf32>
  %r = vector.shuffle %poison, %v [3, 2] : vector<2x4xf32>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @rows_of_poison_join_a_mask_that_has_some(%v: vector<2x4xf32>) -> vector<3x4xf32> {
  %poison = ub.poison : vector<2x4xf32>
  %r = vector.shuffle %v, %poison [1, 2, -1] : vector<2x4xf32>, vector<2x4xf32>
  return %r : vector<3x4xf32>
}
