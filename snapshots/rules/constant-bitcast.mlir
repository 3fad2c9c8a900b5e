func.func @f() -> vector<1xi16> {
  %a = arith.constant dense<[1, 2]> : vector<2xi8>
  %r = vector.bitcast %a : vector<2xi8> to vector<1xi16>
  return %r : vector<1xi16>
}
