func.func @f() -> vector<2xi8> {
  %a = arith.constant dense<[100, 2]> : vector<2xi8>
  %r = arith.muli %a, %a : vector<2xi8>
  return %r : vector<2xi8>
}
