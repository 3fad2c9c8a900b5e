func.func @f(%n: index) -> vector<8xi1> {
  %c2 = arith.constant 2 : index
  %mask = vector.create_mask %c2, %n : vector<4x8xi1>
  %r = vector.extract %mask[1] : vector<8xi1> from vector<4x8xi1>
  return %r : vector<8xi1>
}
