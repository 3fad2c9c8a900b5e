func.func @f(%x: vector<2xf32>) -> vector<8xi8> {
  %a = vector.bitcast %x : vector<2xf32> to vector<4xi16>
  %r = vector.bitcast %a : vector<4xi16> to vector<8xi8>
  return %r : vector<8xi8>
}
