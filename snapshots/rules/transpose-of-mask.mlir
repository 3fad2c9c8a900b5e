func.func @f(%m: index, %n: index) -> vector<8x4xi1> {
  %mask = vector.create_mask %m, %n : vector<4x8xi1>
  %r = vector.transpose %mask, [1, 0] : vector<4x8xi1> to vector<8x4xi1>
  return %r : vector<8x4xi1>
}
