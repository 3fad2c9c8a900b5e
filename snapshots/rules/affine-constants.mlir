func.func @f(%i: index) -> index {
  %c4 = arith.constant 4 : index
  %r = affine.min affine_map<(d0)[s0] -> (d0 + s0, d0 + 8)>(%i)[%c4]
  return %r : index
}
