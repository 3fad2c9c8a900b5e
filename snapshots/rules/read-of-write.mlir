func.func @f(%x: vector<4xf32>, %t: tensor<8xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %w = vector.transfer_write %x, %t[%i] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_read %w[%i], %pad : tensor<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
