func.func @f(%m: index, %n: index) -> vector<8xi1> {
  %a = vector.create_mask %m : vector<8xi1>
  %b = vector.create_mask %n : vector<8xi1>
  %r = arith.andi %a, %b : vector<8xi1>
  return %r : vector<8xi1>
}
