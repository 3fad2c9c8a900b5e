func.func @f(%i: index) -> index {
  %j = affine.apply affine_map<(d0) -> (d0 * 4)>(%i)
  %r = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
  return %r : index
}
