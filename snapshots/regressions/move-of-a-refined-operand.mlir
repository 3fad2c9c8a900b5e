// Once %0 stands for %1, the ops of %2 and %4 are the same, but only %2 may have a poison lane.
func.func @f(%a0: vector<i32>, %a1: i32) -> (vector<2x2x2xi32>, vector<2xi32>, vector<2xi32>) {
  %0 = vector.shuffle %a0, %a0 [1, 0] : vector<i32>, vector<i32>
  %1 = vector.shuffle %0, %0 [3, -1] : vector<2xi32>, vector<2xi32>
  %2 = vector.insert %a1, %1[0] : i32 into vector<2xi32>
  %3 = vector.broadcast %1 : vector<2xi32> to vector<2x2x2xi32>
  %4 = vector.insert %a1, %0[0] : i32 into vector<2xi32>
  return %3, %4, %2 : vector<2x2x2xi32>, vector<2xi32>, vector<2xi32>
}
