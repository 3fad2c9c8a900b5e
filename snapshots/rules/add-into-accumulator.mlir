func.func @f(%x: vector<4xi32>, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = vector.reduction <add>, %x, %zero : vector<4xi32> into i32
  %r = arith.addi %sum, %y : i32
  return %r : i32
}
