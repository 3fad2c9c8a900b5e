func.func @f() -> vector<2x2xi32> {
  %c = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %r = vector.transpose %c, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  return %r : vector<2x2xi32>
}
