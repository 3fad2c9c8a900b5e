func.func @f(%x: vector<1xf32>) -> f32 {
  %r = vector.reduction <add>, %x : vector<1xf32> into f32
  return %r : f32
}
