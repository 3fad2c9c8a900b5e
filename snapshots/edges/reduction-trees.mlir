// Halves by shuffles, in full width, and then an accumulator.
func.func @in_place(%v: vector<4xi32>, %acc: i32) -> i32 {
  %a = vector.shuffle %v, %v [2, 3, -1, -1] : vector<4xi32>, vector<4xi32>
  %s = arith.maxsi %v, %a : vector<4xi32>
  %b = vector.shuffle %s, %s [1, -1, -1, -1] : vector<4xi32>, vector<4xi32>
  %t = arith.maxsi %s, %b : vector<4xi32>
  %x = vector.extract %t[0] : i32 from vector<4xi32>
  %r = arith.maxsi %acc, %x : i32
  return %r : i32
}

// A lane that counts twice makes no reduction.
func.func @twice(%v: vector<3xi32>) -> i32 {
  %x:3 = vector.to_elements %v : vector<3xi32>
  %s = arith.addi %x#0, %x#1 : i32
  %r = arith.addi %s, %x#1 : i32
  return %r : i32
}

// Floats are not reassociated.
func.func @floats(%v: vector<4xf32>) -> f32 {
  %x:4 = vector.to_elements %v : vector<4xf32>
  %s = arith.addf %x#0, %x#2 : f32
  %t = arith.addf %x#1, %x#3 : f32
  %r = arith.addf %s, %t : f32
  return %r : f32
}
