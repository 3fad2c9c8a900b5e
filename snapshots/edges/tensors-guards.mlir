func.func @written_back_under_the_same_mask(%t: tensor<?xf32>, %i: index, %padding: f32, %mask: vector<4xi1>) -> tensor<?xf32> {
  %v = vector.transfer_read %t[%i], %padding, %mask : tensor<?xf32>, vector<4xf32>
  %r = vector.transfer_write %v, %t[%i], %mask : vector<4xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @written_back_in_part(%t: tensor<?xf32>, %i: index, %padding: f32, %mask: vector<4xi1>) -> tensor<?xf32> {
  %v = vector.transfer_read %t[%i], %padding : tensor<?xf32>, vector<4xf32>
  %r = vector.transfer_write %v, %t[%i], %mask : vector<4xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}
