// Without padding, a constant tile must divide its dimension: 4 folds, and 5 only where it is padded or unpacked.
func.func @f(%t: tensor<8x12xf32>, %d: tensor<?x?x?x?xf32>, %e: tensor<4x?x2x?xf32>, %x: f32)
    -> (tensor<?x?x?x?xf32>, tensor<4x?x2x?xf32>, tensor<8x12xf32>) {
  %sizes = arith.constant dense<[4, 5, 5, 0]> : vector<4xindex>
  %four = vector.extract %sizes[0] : index from vector<4xindex>
  %uneven = vector.extract %sizes[1] : index from vector<4xindex>
  %five = vector.extract %sizes[2] : index from vector<4xindex>
  %zero = vector.extract %sizes[3] : index from vector<4xindex>
  %a = linalg.pack %t inner_dims_pos = [1, 0] inner_tiles = [%four, %uneven] into %d : tensor<8x12xf32> -> tensor<?x?x?x?xf32>
  %b = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0, 1] inner_tiles = [2, %five] into %e : tensor<8x12xf32> -> tensor<4x?x2x?xf32>
  %c = linalg.unpack %d inner_dims_pos = [0, 1] inner_tiles = [%five, %zero] into %t : tensor<?x?x?x?xf32> -> tensor<8x12xf32>
  return %a, %b, %c : tensor<?x?x?x?xf32>, tensor<4x?x2x?xf32>, tensor<8x12xf32>
}
