func.func @f(%a: vector<2048xi8>, %b: vector<2048xi8>) -> vector<2048xi8> {
  %v = vector.interleave %a, %b : vector<2048xi8> -> vector<4096xi8>
  %even, %r = vector.deinterleave %v : vector<4096xi8> -> vector<2048xi8>
  return %r : vector<2048xi8>
}
