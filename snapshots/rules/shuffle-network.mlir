// flags: --target llvm
func.func @f(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>, %d: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %as:4 = vector.to_elements %a : vector<4xf32>
  %bs:4 = vector.to_elements %b : vector<4xf32>
  %cs:4 = vector.to_elements %c : vector<4xf32>
  %ds:4 = vector.to_elements %d : vector<4xf32>
  %r0 = vector.from_elements %as#0, %bs#0, %cs#0, %ds#0 : vector<4xf32>
  %r1 = vector.from_elements %as#1, %bs#1, %cs#1, %ds#1 : vector<4xf32>
  %r2 = vector.from_elements %as#2, %bs#2, %cs#2, %ds#2 : vector<4xf32>
  %r3 = vector.from_elements %as#3, %bs#3, %cs#3, %ds#3 : vector<4xf32>
  return %r0, %r1, %r2, %r3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
}
