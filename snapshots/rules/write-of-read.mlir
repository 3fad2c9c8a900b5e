func.func @f(%t: tensor<8xf32>, %i: index, %pad: f32) -> tensor<8xf32> {
  %x = vector.transfer_read %t[%i], %pad : tensor<8xf32>, vector<4xf32>
  %r = vector.transfer_write %x, %t[%i] : vector<4xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}
