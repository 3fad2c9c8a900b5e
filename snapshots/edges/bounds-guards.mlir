// A bound of 4 would not fill the scalable dimension.
func.func @full_scalable_bound_is_a_multiple_of_vscale(%n: index) -> vector<8x[4]xi1> {
  %c4 = arith.constant 4 : index
  %vscale = vector.vscale
  %all = arith.muli %vscale, %c4 : index
  %mask = vector.create_mask %all, %n : vector<[4]x8xi1>
  %r = vector.transpose %mask, [1, 0] : vector<[4]x8xi1> to vector<8x[4]xi1>
  return %r : vector<8x[4]xi1>
}

// At a vscale of 1024, the first bound fits in 32 bits and the second does not.
func.func @multiple_of_vscale_may_overflow() -> (vector<[4]xi1>, vector<[4]xi1>) {
  %vscale = vector.vscale
  %large = arith.constant 2097151 : index
  %too_large = arith.constant 2097152 : index
  %fits = arith.muli %vscale, %large : index
  %wraps = arith.muli %vscale, %too_large : index
  %a = vector.create_mask %fits : vector<[4]xi1>
  %b = vector.create_mask %wraps : vector<[4]xi1>
  return %a, %b : vector<[4]xi1>, vector<[4]xi1>
}
