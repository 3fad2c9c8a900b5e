func.func @f(%x: vector<4xf32>, %whole: vector<[8]xf32>) -> vector<4xf32> {
  %a = vector.scalable.insert %x, %whole[4] : vector<4xf32> into vector<[8]xf32>
  %r = vector.scalable.extract %a[0] : vector<4xf32> from vector<[8]xf32>
  return %r : vector<4xf32>
}
