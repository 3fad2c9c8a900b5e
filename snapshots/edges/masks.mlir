// 2 * vscale is half of the lanes, and 4 * vscale all of them.
func.func @multiples_of_vscale() -> (vector<[4]xi1>, vector<[4]xi1>) {
  %c1 = arith.constant 1 : index
  %vscale = vector.vscale
  %half = arith.shli %vscale, %c1 : index
  %all = arith.addi %half, %half : index
  %a = vector.create_mask %half : vector<[4]xi1>
  %b = vector.create_mask %all : vector<[4]xi1>
  return %a, %b : vector<[4]xi1>, vector<[4]xi1>
}

func.func @one_empty_bound(%n: index) -> vector<4x4xi1> {
  %c0 = arith.constant 0 : index
  %r = vector.create_mask %n, %c0 : vector<4x4xi1>
  return %r : vector<4x4xi1>
}

func.func @zero_d() -> vector<i1> {
  %c5 = arith.constant 5 : index
  %r = vector.create_mask %c5 : vector<i1>
  return %r : vector<i1>
}

// Whether the row is set depends on %m.
func.func @row_beyond_unknown_bound(%m: index, %n: index) -> vector<8xi1> {
  %mask = vector.create_mask %m, %n : vector<4x8xi1>
  %r = vector.extract %mask[1] : vector<8xi1> from vector<4x8xi1>
  return %r : vector<8xi1>
}

func.func @one_lane(%n: index, %i: index) -> i1 {
  %mask = vector.create_mask %n : vector<[8]xi1>
  %r = vector.extract %mask[%i] : i1 from vector<[8]xi1>
  return %r : i1
}

// The unit dimension may be clear.
func.func @unknown_unit_dimension(%m: index, %n: index) -> vector<8xi1> {
  %mask = vector.create_mask %m, %n : vector<1x8xi1>
  %r = vector.shape_cast %mask : vector<1x8xi1> to vector<8xi1>
  return %r : vector<8xi1>
}

func.func @huge_slice() -> vector<1000x1000xi1> {
  %mask = vector.constant_mask [5000, 700] : vector<9000x9000xi1>
  %r = vector.extract_strided_slice %mask {offsets = [4500, 0], sizes = [1000, 1000], strides = [1, 1]} : vector<9000x9000xi1> to vector<1000x1000xi1>
  return %r : vector<1000x1000xi1>
}

// The sum folds, although the slice has no cheaper form while its mask is in use.
func.func @shared_mask(%n: index) -> (vector<8xi1>, vector<4xi1>, vector<4xi1>) {
  %mask = vector.create_mask %n : vector<8xi1>
  %s = vector.extract_strided_slice %mask {offsets = [2], sizes = [4], strides = [1]} : vector<8xi1> to vector<4xi1>
  %zero = arith.constant dense<false> : vector<4xi1>
  %r = arith.addi %s, %zero : vector<4xi1>
  return %mask, %s, %r : vector<8xi1>, vector<4xi1>, vector<4xi1>
}
