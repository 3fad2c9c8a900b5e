func.func @f(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  %r = vector.scalable.extract %x[0] : vector<[4]xf32> from vector<[4]xf32>
  return %r : vector<[4]xf32>
}
