// The loop comes to carry the transposes of its rows, although each row has a sum of its own.
func.func @f(%m: memref<?x4xf32>, %n: index) -> (vector<2xf32>, vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant dense<0.0> : vector<2xf32>
  %sums:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero, %b = %zero) -> (vector<2xf32>, vector<2xf32>) {
    %x = vector.load %m[%i, %c0] : memref<?x4xf32>, vector<2xf32>
    %y = vector.load %m[%i, %c2] : memref<?x4xf32>, vector<2xf32>
    %first = vector.shuffle %x, %y [0, 2] : vector<2xf32>, vector<2xf32>
    %second = vector.shuffle %x, %y [1, 3] : vector<2xf32>, vector<2xf32>
    %s = arith.addf %a, %first : vector<2xf32>
    %t = arith.addf %b, %second : vector<2xf32>
    scf.yield %s, %t : vector<2xf32>, vector<2xf32>
  }
  return %sums#0, %sums#1 : vector<2xf32>, vector<2xf32>
}
