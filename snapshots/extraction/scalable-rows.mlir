// One interleave, at any vscale.
func.func @f(%v: vector<2x[4]xf32>) -> vector<2x[8]xf32> {
  %p = ub.poison : vector<2x[8]xf32>
  %a = vector.extract %v[0] : vector<[4]xf32> from vector<2x[4]xf32>
  %b = vector.extract %v[1] : vector<[4]xf32> from vector<2x[4]xf32>
  %x = vector.interleave %a, %a : vector<[4]xf32> -> vector<[8]xf32>
  %y = vector.interleave %b, %b : vector<[4]xf32> -> vector<[8]xf32>
  %0 = vector.insert %x, %p[0] : vector<[8]xf32> into vector<2x[8]xf32>
  %r = vector.insert %y, %0[1] : vector<[8]xf32> into vector<2x[8]xf32>
  return %r : vector<2x[8]xf32>
}
