func.func @f(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %t = tensor.empty(%n) : tensor<4x?xf32>
  %r = tensor.dim %t, %c1 : tensor<4x?xf32>
  return %r : index
}
