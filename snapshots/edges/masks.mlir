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

// Row 2 is the first that is clear.
func.func @row_at_the_bound() -> (vector<4xi1>, vector<4xi1>) {
  %m = vector.constant_mask [2, 3] : vector<100x4xi1>
  %last = vector.extract %m[1] : vector<4xi1> from vector<100x4xi1>
  %next = vector.extract %m[2] : vector<4xi1> from vector<100x4xi1>
  return %last, %next : vector<4xi1>, vector<4xi1>
}

// 3 + 3 times vscale is less than [8], and -3 times is less than nothing.
func.func @sum_and_negative_multiple() -> (vector<[8]xi1>, vector<[8]xi1>) {
  %vscale = vector.vscale
  %c3 = arith.constant 3 : index
  %minus3 = arith.constant -3 : index
  %three = arith.muli %vscale, %c3 : index
  %six = arith.addi %three, %three : index
  %negative = arith.muli %vscale, %minus3 : index
  %a = vector.create_mask %six : vector<[8]xi1>
  %b = vector.create_mask %negative : vector<[8]xi1>
  return %a, %b : vector<[8]xi1>, vector<[8]xi1>
}

// No lane is active, so the accumulator and the tensor stay as they are.
func.func @nothing_active(%a: vector<2xf32>, %acc: vector<2x2xf32>, %t: tensor<?xf32>, %i: index) -> (vector<2x2xf32>, tensor<?xf32>) {
  %none = arith.constant dense<false> : vector<2x2xi1>
  %row = arith.constant dense<false> : vector<2xi1>
  %p = vector.mask %none { vector.outerproduct %a, %a, %acc : vector<2xf32>, vector<2xf32> } : vector<2x2xi1> -> vector<2x2xf32>
  %w = vector.mask %row { vector.transfer_write %a, %t[%i] : vector<2xf32>, tensor<?xf32> } : vector<2xi1> -> tensor<?xf32>
  return %p, %w : vector<2x2xf32>, tensor<?xf32>
}

func.func @nothing_written(%a: vector<2xf32>, %m: memref<?xf32>, %i: index) {
  %none = arith.constant dense<false> : vector<2xi1>
  vector.mask %none { vector.transfer_write %a, %m[%i] : vector<2xf32>, memref<?xf32> } : vector<2xi1>
  return
}

// Without a pass-through, the inactive lanes may be anything.
func.func @mask_around_a_value(%m: vector<2xi1>, %v: vector<2xf32>) -> vector<2xf32> {
  %r = vector.mask %m { vector.yield %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  return %r : vector<2xf32>
}
