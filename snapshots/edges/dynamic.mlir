// Dimensions 0 and 1 change places, so the indices can instead.
func.func @transpose_of_indexed_dimensions(%v: vector<2x3x4xf32>, %i: index, %j: index) -> vector<4xf32> {
  %t = vector.transpose %v, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %r = vector.extract %t[%i, %j] : vector<4xf32> from vector<3x2x4xf32>
  return %r : vector<4xf32>
}

// The row that is read is itself transposed.
func.func @transpose_inside_the_row(%v: vector<2x3x3xf32>, %i: index) -> vector<3x3xf32> {
  %t = vector.transpose %v, [0, 2, 1] : vector<2x3x3xf32> to vector<2x3x3xf32>
  %r = vector.extract %t[%i] : vector<3x3xf32> from vector<2x3x3xf32>
  return %r : vector<3x3xf32>
}

// The row starts like a row of %v, but goes on otherwise.
func.func @row_out_of_order(%v: vector<4xf32>, %w: vector<4xf32>, %i: index) -> (f32, f32) {
  %a = vector.shuffle %v, %v [0, 2, 1, 3] : vector<4xf32>, vector<4xf32>
  %b = vector.shuffle %v, %w [0, 5, 6, 7] : vector<4xf32>, vector<4xf32>
  %x = vector.extract %a[%i] : f32 from vector<4xf32>
  %y = vector.extract %b[%i] : f32 from vector<4xf32>
  return %x, %y : f32, f32
}

// The static insert covers whatever the dynamic one wrote into row 1.
func.func @row_over_lane(%v: vector<2x4xf32>, %row: vector<4xf32>, %s: f32, %i: index) -> vector<2x4xf32> {
  %a = vector.insert %s, %v[1, %i] : f32 into vector<2x4xf32>
  %b = vector.insert %row, %a[1] : vector<4xf32> into vector<2x4xf32>
  return %b : vector<2x4xf32>
}

// Only the first insert writes what is there already.
func.func @into_broadcast(%row: vector<4xf32>, %other: vector<4xf32>, %i: index) -> (vector<2x4xf32>, vector<2x4xf32>) {
  %rows = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
  %a = vector.insert %row, %rows[%i] : vector<4xf32> into vector<2x4xf32>
  %b = vector.insert %other, %rows[%i] : vector<4xf32> into vector<2x4xf32>
  return %a, %b : vector<2x4xf32>, vector<2x4xf32>
}
