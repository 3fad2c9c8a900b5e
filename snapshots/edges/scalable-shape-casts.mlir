// Where the second row of the result starts depends on vscale.
func.func @rows_of_another_length(%v: vector<2x[8]xf32>) -> f32 {
  %cast = vector.shape_cast %v : vector<2x[8]xf32> to vector<8x[2]xf32>
  %lane = vector.extract %cast[1, 0] : f32 from vector<8x[2]xf32>
  return %lane : f32
}

// The rows are only grouped anew.
func.func @rows_of_the_same_length(%v: vector<6x[2]xf32>) -> f32 {
  %cast = vector.shape_cast %v : vector<6x[2]xf32> to vector<2x3x[2]xf32>
  %lane = vector.extract %cast[1, 2, 1] : f32 from vector<2x3x[2]xf32>
  return %lane : f32
}
