func.func @f(%v: vector<4096xi8>) -> vector<4096xi8> {
  %even, %odd = vector.deinterleave %v : vector<4096xi8> -> vector<2048xi8>
  %r = vector.interleave %even, %odd : vector<2048xi8> -> vector<4096xi8>
  return %r : vector<4096xi8>
}
