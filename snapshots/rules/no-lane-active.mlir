func.func @f(%x: vector<4xf32>, %acc: f32) -> f32 {
  %m = arith.constant dense<false> : vector<4xi1>
  %r = vector.mask %m { vector.reduction <add>, %x, %acc : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %r : f32
}
