func.func @f(%x: vector<4xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %r = vector.multi_reduction <add>, %x, %acc [] : vector<4xf32> to vector<4xf32>
  return %r : vector<4xf32>
}
