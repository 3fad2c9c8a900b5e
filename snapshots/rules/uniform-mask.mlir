func.func @f() -> vector<2x[4]xi1> {
  %r = vector.constant_mask [2, 4] : vector<2x[4]xi1>
  return %r : vector<2x[4]xi1>
}
