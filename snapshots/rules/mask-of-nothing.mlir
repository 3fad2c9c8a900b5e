func.func @f(%m: vector<4xi1>, %x: vector<4xf32>, %pass: vector<4xf32>) -> vector<4xf32> {
  %r = vector.mask %m, %pass { vector.yield %x : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}
