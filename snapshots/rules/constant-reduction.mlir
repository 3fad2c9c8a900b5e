func.func @f() -> i32 {
  %a = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %r = vector.reduction <add>, %a : vector<3xi32> into i32
  return %r : i32
}
