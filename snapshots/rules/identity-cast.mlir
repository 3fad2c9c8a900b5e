func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = tensor.cast %t : tensor<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
