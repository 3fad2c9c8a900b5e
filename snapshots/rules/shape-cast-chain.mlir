func.func @f(%v: vector<[8]xf32>) -> vector<4x[2]xf32> {
  %a = vector.shape_cast %v : vector<[8]xf32> to vector<2x[4]xf32>
  %r = vector.shape_cast %a : vector<2x[4]xf32> to vector<4x[2]xf32>
  return %r : vector<4x[2]xf32>
}
