func.func @f(%x: vector<4xi32>, %acc: vector<4xi32>) -> vector<4xi32> {
  %zero = arith.constant 0 : i32
  %r = vector.outerproduct %x, %zero, %acc : vector<4xi32>, i32
  return %r : vector<4xi32>
}
