func.func @f(%v: vector<[4]x[4]x[4]xf32>) -> vector<[4]x[4]x[4]xf32> {
  %r = vector.transpose %v, [0, 1, 2] : vector<[4]x[4]x[4]xf32> to vector<[4]x[4]x[4]xf32>
  return %r : vector<[4]x[4]x[4]xf32>
}
