// One bitcast of %a.
func.func @f(%a: vector<2xi32>, %v: vector<3x2xi32>) -> vector<8xi8> {
  %w = vector.insert %a, %v[1] : vector<2xi32> into vector<3x2xi32>
  %bytes = vector.bitcast %w : vector<3x2xi32> to vector<3x8xi8>
  %r = vector.extract %bytes[1] : vector<8xi8> from vector<3x8xi8>
  return %r : vector<8xi8>
}
