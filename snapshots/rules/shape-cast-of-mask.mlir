func.func @f(%n: index) -> vector<8xi1> {
  %c1 = arith.constant 1 : index
  %mask = vector.create_mask %n, %c1 : vector<8x1xi1>
  %r = vector.shape_cast %mask : vector<8x1xi1> to vector<8xi1>
  return %r : vector<8xi1>
}
