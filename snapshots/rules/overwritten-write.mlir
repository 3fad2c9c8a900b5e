func.func @f(%x: vector<4xf32>, %y: vector<4xf32>, %t: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %w = vector.transfer_write %x, %t[%i] : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_write %y, %w[%i] : vector<4xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}
