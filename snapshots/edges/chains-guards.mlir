// The extract has the type of %v, which must not become poison with it.
func.func @one_lane_at_a_poison_position(%v: vector<1xf32>) -> (vector<1xf32>, vector<1xf32>) {
  %r = vector.extract %v[-1] : vector<1xf32> from vector<1xf32>
  %n = arith.negf %v : vector<1xf32>
  return %r, %n : vector<1xf32>, vector<1xf32>
}

// The lane analysis does not follow three scalable dimensions.
func.func @broadcast_of_a_unit_dimension_is_a_shape_cast(%v: vector<[4]x[2]x[2]xf32>) -> vector<[4]x1x[2]x[2]xf32> {
  %b = vector.broadcast %v : vector<[4]x[2]x[2]xf32> to vector<1x[4]x[2]x[2]xf32>
  %r = vector.shape_cast %b : vector<1x[4]x[2]x[2]xf32> to vector<[4]x1x[2]x[2]xf32>
  return %r : vector<[4]x1x[2]x[2]xf32>
}
