func.func @f(%x: vector<4xi32>) -> vector<4xi32> {
  %zero = arith.constant dense<0> : vector<4xi32>
  %r = arith.muli %x, %zero : vector<4xi32>
  return %r : vector<4xi32>
}
