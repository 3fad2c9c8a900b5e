func.func @read_at_another_index_stays(%t: tensor<16xf32>, %v: vector<4xf32>, %i: index, %j: index, %padding: f32) -> vector<4xf32> {
  %new = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<4xf32>, tensor<16xf32>
  %r = vector.transfer_read %new[%j], %padding {in_bounds = [true]} : tensor<16xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

func.func @read_passes_a_disjoint_write(%t: tensor<16xf32>, %v: vector<4xf32>, %w: vector<4xf32>, %padding: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %first = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<16xf32>
  %second = vector.transfer_write %w, %first[%c4] {in_bounds = [true]} : vector<4xf32>, tensor<16xf32>
  %r = vector.transfer_read %second[%c0], %padding {in_bounds = [true]} : tensor<16xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
