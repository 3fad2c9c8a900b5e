func.func @f(%v: vector<4xf32>, %t: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %written = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<?xf32>
  %r = tensor.dim %written, %c0 : tensor<?xf32>
  return %r : index
}
