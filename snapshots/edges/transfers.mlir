// None of these is known to be in bounds.
func.func @not_in_bounds(%base: memref<8xf32>, %pad: f32) -> (vector<4xf32>, vector<4xf32>, vector<[4]xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %minus = arith.constant -1 : index
  %a = vector.transfer_read %base[%c5], %pad : memref<8xf32>, vector<4xf32>
  %b = vector.transfer_read %base[%minus], %pad : memref<8xf32>, vector<4xf32>
  %d = vector.transfer_read %base[%c0], %pad : memref<8xf32>, vector<[4]xf32>
  return %a, %b, %d : vector<4xf32>, vector<4xf32>, vector<[4]xf32>
}

func.func @in_bounds_under_mask(%base: memref<8xf32>, %m: vector<4xi1>, %x: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %cast = memref.cast %base : memref<8xf32> to memref<?xf32>
  vector.mask %m { vector.transfer_write %x, %cast[%c0] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  return
}

// Lanes beyond the tensor come back as padding.
func.func @read_beyond_the_end(%x: vector<4xf32>, %t: tensor<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %w = vector.transfer_write %x, %t[%i] : vector<4xf32>, tensor<?xf32>
  %r = vector.transfer_read %w[%i], %pad : tensor<?xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// Lanes 1 and 2 of %x, from before a write that cannot touch them.
func.func @part_of_earlier_write(%x: vector<4xf32>, %y: vector<4xf32>, %t: tensor<?xf32>, %i: index, %pad: f32) -> vector<2xf32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %next = arith.addi %i, %c1 : index
  %after = arith.addi %i, %c4 : index
  %a = vector.transfer_write %x, %t[%i] {in_bounds = [true]} : vector<4xf32>, tensor<?xf32>
  %b = vector.transfer_write %y, %a[%after] : vector<4xf32>, tensor<?xf32>
  %r = vector.transfer_read %b[%next], %pad : tensor<?xf32>, vector<2xf32>
  return %r : vector<2xf32>
}

// The scalable write may reach index 4.
func.func @scalable_write_between(%x: vector<4xf32>, %y: vector<[4]xf32>, %t: tensor<8xf32>, %pad: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = vector.transfer_write %x, %t[%c4] : vector<4xf32>, tensor<8xf32>
  %b = vector.transfer_write %y, %a[%c0] : vector<[4]xf32>, tensor<8xf32>
  %r = vector.transfer_read %b[%c4], %pad : tensor<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

func.func @transposed_read(%x: vector<2x3xf32>, %t: tensor<4x4xf32>, %pad: f32) -> vector<3x2xf32> {
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %x, %t[%c0, %c0] : vector<2x3xf32>, tensor<4x4xf32>
  %r = vector.transfer_read %w[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<4x4xf32>, vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// The read is in bounds, although forwarding to it would take more ops.
func.func @costly_forwarding(%x: vector<2x3xf32>, %t: tensor<4x4xf32>, %pad: f32) -> (vector<2x2xf32>, tensor<4x4xf32>) {
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %x, %t[%c0, %c0] : vector<2x3xf32>, tensor<4x4xf32>
  %r = vector.transfer_read %w[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<4x4xf32>, vector<2x2xf32>
  return %r, %w : vector<2x2xf32>, tensor<4x4xf32>
}

// The masked write may leave lanes of the first.
func.func @masked_overwrite(%x: vector<4xf32>, %y: vector<4xf32>, %m: vector<4xi1>, %t: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %w = vector.transfer_write %x, %t[%i] : vector<4xf32>, tensor<8xf32>
  %r = vector.transfer_write %y, %w[%i], %m : vector<4xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

// The masked-off lanes are written as padding.
func.func @masked_read_written_back(%m: vector<4xi1>, %t: tensor<8xf32>, %i: index, %pad: f32) -> tensor<8xf32> {
  %x = vector.transfer_read %t[%i], %pad, %m : tensor<8xf32>, vector<4xf32>
  %r = vector.transfer_write %x, %t[%i] : vector<4xf32>, tensor<8xf32>
  return %r : tensor<8xf32>
}

// Each transfer promises only one dimension, so both may lie wholly beyond the tensor.
func.func @promises_of_different_dimensions(%x: vector<4x4xf32>, %t: tensor<4x4xf32>, %i: index, %pad: f32) -> vector<4x4xf32> {
  %w = vector.transfer_write %x, %t[%i, %i] {in_bounds = [false, true]} : vector<4x4xf32>, tensor<4x4xf32>
  %r = vector.transfer_read %w[%i, %i], %pad {in_bounds = [true, false]} : tensor<4x4xf32>, vector<4x4xf32>
  return %r : vector<4x4xf32>
}

func.func @no_lane_written(%m: memref<?xf32>, %t: tensor<?xf32>, %i: index, %v: vector<2xf32>) -> tensor<?xf32> {
  %none = arith.constant dense<false> : vector<2xi1>
  vector.transfer_write %v, %m[%i], %none : vector<2xf32>, memref<?xf32>
  %r = vector.transfer_write %v, %t[%i], %none : vector<2xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}

// Only the first copies the whole tensor as it is.
func.func @copies(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<3x2xf32>, %d: tensor<3x2xf32>, %pad: f32) -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<3x2xf32>) {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %a[%c0, %c0], %pad {in_bounds = [true, true]} : tensor<2x2xf32>, vector<2x2xf32>
  %w = vector.transfer_read %c[%c0, %c0], %pad {in_bounds = [true, true]} : tensor<3x2xf32>, vector<2x2xf32>
  %whole = vector.transfer_write %v, %b[%c0, %c0] {in_bounds = [true, true]} : vector<2x2xf32>, tensor<2x2xf32>
  %turned = vector.transfer_write %v, %b[%c0, %c0] {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xf32>, tensor<2x2xf32>
  %part = vector.transfer_write %w, %d[%c0, %c0] {in_bounds = [true, true]} : vector<2x2xf32>, tensor<3x2xf32>
  return %whole, %turned, %part : tensor<2x2xf32>, tensor<2x2xf32>, tensor<3x2xf32>
}

// A masked write covers an earlier one only under the same mask.
func.func @masked_overwrites(%t: tensor<?xf32>, %i: index, %v: vector<2xf32>, %w: vector<2xf32>, %m: vector<2xi1>, %n: vector<2xi1>) -> (tensor<?xf32>, tensor<?xf32>) {
  %first = vector.transfer_write %v, %t[%i], %m : vector<2xf32>, tensor<?xf32>
  %other = vector.transfer_write %w, %t[%i], %m : vector<2xf32>, tensor<?xf32>
  %a = vector.transfer_write %w, %first[%i], %n : vector<2xf32>, tensor<?xf32>
  %b = vector.transfer_write %v, %other[%i], %m : vector<2xf32>, tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}

// The write in between stays, and the first one goes.
func.func @overwritten_past_another(%t: tensor<?xf32>, %i: index, %j: index, %u: vector<2xf32>, %v: vector<2xf32>, %w: vector<2xf32>) -> tensor<?xf32> {
  %a = vector.transfer_write %u, %t[%i] : vector<2xf32>, tensor<?xf32>
  %b = vector.transfer_write %v, %a[%j] : vector<2xf32>, tensor<?xf32>
  %c = vector.transfer_write %w, %b[%i] : vector<2xf32>, tensor<?xf32>
  return %c : tensor<?xf32>
}

func.func @read_back_as_rows(%t: tensor<?xf32>, %i: index, %v: vector<2xf32>, %pad: f32) -> vector<3x2xf32> {
  %a = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<2xf32>, tensor<?xf32>
  %r = vector.transfer_read %a[%i], %pad {in_bounds = [true, true], permutation_map = affine_map<(i) -> (0, i)>} : tensor<?xf32>, vector<3x2xf32>
  return %r : vector<3x2xf32>
}
