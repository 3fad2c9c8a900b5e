func.func @f(%whole: vector<[8]xf32>) -> vector<[8]xf32> {
  %a = vector.scalable.extract %whole[4] : vector<4xf32> from vector<[8]xf32>
  %r = vector.scalable.insert %a, %whole[4] : vector<4xf32> into vector<[8]xf32>
  return %r : vector<[8]xf32>
}
