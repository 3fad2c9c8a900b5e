func.func @f() -> vector<4x[8]xi1> {
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %vscale = vector.vscale
  %all = arith.muli %vscale, %c8 : index
  %r = vector.create_mask %c3, %all : vector<4x[8]xi1>
  return %r : vector<4x[8]xi1>
}
