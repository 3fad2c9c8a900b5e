func.func @f(%m: memref<?x4xf32>, %n: index) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> (vector<4xf32>) {
    %row = vector.load %m[%i, %c0] : memref<?x4xf32>, vector<4xf32>
    %reversed = vector.shuffle %row, %row [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
    %next = arith.addf %acc, %reversed : vector<4xf32>
    scf.yield %next : vector<4xf32>
  }
  return %sum : vector<4xf32>
}
