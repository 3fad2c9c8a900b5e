// Three sums are one, and a shuffle puts the last lane back.
func.func @f(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> vector<4xf32> {
  %x:4 = vector.to_elements %a : vector<4xf32>
  %y:4 = vector.to_elements %b : vector<4xf32>
  %s0 = arith.addf %x#0, %y#0 : f32
  %s1 = arith.addf %y#1, %x#1 : f32
  %s2 = arith.addf %x#2, %y#2 : f32
  %r0 = vector.insert %s0, %c[0] : f32 into vector<4xf32>
  %r1 = vector.insert %s1, %r0[1] : f32 into vector<4xf32>
  %r = vector.insert %s2, %r1[2] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}

// Sums and differences in turn are one of each.
func.func @alternating(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %x:4 = vector.to_elements %a : vector<4xf32>
  %y:4 = vector.to_elements %b : vector<4xf32>
  %s0 = arith.subf %x#0, %y#0 : f32
  %s1 = arith.addf %x#1, %y#1 : f32
  %s2 = arith.subf %x#2, %y#2 : f32
  %s3 = arith.addf %x#3, %y#3 : f32
  %r = vector.from_elements %s0, %s1, %s2, %s3 : vector<4xf32>
  return %r : vector<4xf32>
}
