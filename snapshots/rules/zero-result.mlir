func.func @f(%x: vector<4xi32>) -> vector<4xi32> {
  %r = arith.subi %x, %x : vector<4xi32>
  return %r : vector<4xi32>
}
