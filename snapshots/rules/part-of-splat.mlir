func.func @f(%x: f32) -> vector<4xf32> {
  %a = vector.broadcast %x : f32 to vector<[8]xf32>
  %r = vector.scalable.extract %a[4] : vector<4xf32> from vector<[8]xf32>
  return %r : vector<4xf32>
}
