func.func @f(%n: index) -> vector<4x8xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  %r = vector.broadcast %mask : vector<8xi1> to vector<4x8xi1>
  return %r : vector<4x8xi1>
}
