#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
// Each value named %bad stays computed.
func.func @f(%t: tensor<?x?xf32, #csr>, %m: memref<?xf32>, %xy: memref<12xindex>, %y: memref<8xf32>, %n: index, %x: f32)
    -> (index, index, index, index) {
  %all = arith.constant dense<[0, 1, 2, 4, 5]> : vector<5xindex>
  %bad_count = vector.extract %all[0] : index from vector<5xindex>
  %one = vector.extract %all[1] : index from vector<5xindex>
  %bad_level = vector.extract %all[2] : index from vector<5xindex>
  %four = vector.extract %all[3] : index from vector<5xindex>
  %bad_length = vector.extract %all[4] : index from vector<5xindex>
  %m1, %a = sparse_tensor.push_back %n, %m, %x, %bad_count : index, memref<?xf32>, f32, index
  %m2, %b = sparse_tensor.push_back %n, %m1, %x, %one : index, memref<?xf32>, f32, index
  %c = sparse_tensor.lvl %t, %bad_level : tensor<?x?xf32, #csr>
  %d = sparse_tensor.lvl %t, %one : tensor<?x?xf32, #csr>
  sparse_tensor.sort quick_sort %bad_length, %xy jointly %y {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xindex> jointly memref<8xf32>
  sparse_tensor.sort quick_sort %four, %xy jointly %y {perm_map = affine_map<(i, j) -> (j, i)>, ny = 1 : index} : memref<12xindex> jointly memref<8xf32>
  return %a, %b, %c, %d : index, index, index, index
}
