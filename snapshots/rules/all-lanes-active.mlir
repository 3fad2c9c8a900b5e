func.func @f(%x: vector<4xf32>) -> f32 {
  %m = arith.constant dense<true> : vector<4xi1>
  %r = vector.mask %m { vector.reduction <add>, %x : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %r : f32
}
