func.func @f(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %as:2 = vector.to_elements %a : vector<2xf32>
  %bs:2 = vector.to_elements %b : vector<2xf32>
  %x = arith.addf %as#0, %bs#0 : f32
  %y = arith.addf %as#1, %bs#1 : f32
  %r = vector.from_elements %x, %y : vector<2xf32>
  return %r : vector<2xf32>
}
