func.func @f(%x: vector<4xi32>) -> vector<4xi1> {
  %r = arith.cmpi sle, %x, %x : vector<4xi32>
  return %r : vector<4xi1>
}
