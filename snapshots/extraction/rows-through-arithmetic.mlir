// No move is left, and the additions keep their flag.
func.func @f(%a: vector<4xf32>, %b: vector<4xf32>, %c: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %p = ub.poison : vector<2x4xf32>
  %0 = vector.insert %a, %p[0] : vector<4xf32> into vector<2x4xf32>
  %1 = vector.insert %b, %0[1] : vector<4xf32> into vector<2x4xf32>
  %2 = vector.broadcast %c : vector<4xf32> to vector<2x4xf32>
  %sum = arith.addf %1, %2 fastmath<nnan> : vector<2x4xf32>
  %neg = arith.negf %sum : vector<2x4xf32>
  %r = vector.extract %neg[0] : vector<4xf32> from vector<2x4xf32>
  %s = vector.extract %neg[1] : vector<4xf32> from vector<2x4xf32>
  return %r, %s : vector<4xf32>, vector<4xf32>
}
