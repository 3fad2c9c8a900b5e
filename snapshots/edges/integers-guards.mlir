func.func @remainder_by_one(%x: vector<4xi32>) -> (vector<4xi32>, vector<4xi32>) {
  %one = arith.constant dense<1> : vector<4xi32>
  %a = arith.remui %x, %one : vector<4xi32>
  %b = arith.remsi %x, %one : vector<4xi32>
  return %a, %b : vector<4xi32>, vector<4xi32>
}
