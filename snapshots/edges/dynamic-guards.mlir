// The row is too long for its lanes to be listed.
func.func @lane_of_a_long_inserted_row(%v: vector<2x512xf32>, %row: vector<512xf32>, %i: index) -> f32 {
  %a = vector.insert %row, %v[1] : vector<512xf32> into vector<2x512xf32>
  %r = vector.extract %a[1, %i] : f32 from vector<2x512xf32>
  return %r : f32
}

func.func @slice_misses_the_written_row(%v: vector<4x4xf32>, %s: f32, %i: index) -> vector<2x4xf32> {
  %a = vector.insert %s, %v[3, %i] : f32 into vector<4x4xf32>
  %r = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4x4xf32> to vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @element_misses_the_written_row(%v: vector<2x2xf32>, %s: f32, %i: index) -> f32 {
  %a = vector.insert %s, %v[0, %i] : f32 into vector<2x2xf32>
  %e:4 = vector.to_elements %a : vector<2x2xf32>
  return %e#3 : f32
}

func.func @index_of_a_dimension_that_is_not_repeated_stays(%v: vector<2x1xf32>, %i: index) -> (vector<4xf32>, vector<2x4xf32>) {
  %b = vector.broadcast %v : vector<2x1xf32> to vector<2x4xf32>
  %r = vector.extract %b[%i] : vector<4xf32> from vector<2x4xf32>
  return %r, %b : vector<4xf32>, vector<2x4xf32>
}

func.func @equal_rows_without_a_broadcast(%row: vector<4xf32>, %v: vector<2x4xf32>, %i: index) -> vector<4xf32> {
  %a = vector.insert %row, %v[0] : vector<4xf32> into vector<2x4xf32>
  %b = vector.insert %row, %a[1] : vector<4xf32> into vector<2x4xf32>
  %r = vector.extract %b[%i] : vector<4xf32> from vector<2x4xf32>
  return %r : vector<4xf32>
}

func.func @equal_rows_of_a_shuffle(%v: vector<3x4xf32>, %i: index) -> vector<4xf32> {
  %b = vector.shuffle %v, %v [2, 2, 2] : vector<3x4xf32>, vector<3x4xf32>
  %r = vector.extract %b[%i] : vector<4xf32> from vector<3x4xf32>
  return %r : vector<4xf32>
}

// The broadcast stays for its other user, and is too long for its lanes to be listed.
func.func @equal_rows_of_a_long_broadcast(%v: vector<2x1x512xf32>, %i: index) -> (vector<3x512xf32>, vector<4x2x3x512xf32>) {
  %b = vector.broadcast %v : vector<2x1x512xf32> to vector<4x2x3x512xf32>
  %r = vector.extract %b[%i, 1] : vector<3x512xf32> from vector<4x2x3x512xf32>
  return %r, %b : vector<3x512xf32>, vector<4x2x3x512xf32>
}

// The row is a vector<1xf32>, which no broadcast turns into a scalar.
func.func @scalar_for_a_broadcast_row_of_one_lane(%v: vector<4x1xf32>, %i: index, %j: index) -> f32 {
  %b = vector.broadcast %v : vector<4x1xf32> to vector<3x4x1xf32>
  %r = vector.extract %b[%i, %j] : f32 from vector<3x4x1xf32>
  return %r : f32
}

func.func @overwritten_behind_another_insert(%v: vector<4xf32>, %x: f32, %y: f32, %z: f32, %i: index, %j: index) -> vector<4xf32> {
  %a = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  %b = vector.insert %y, %a[%j] : f32 into vector<4xf32>
  %c = vector.insert %z, %b[%i] : f32 into vector<4xf32>
  return %c : vector<4xf32>
}
