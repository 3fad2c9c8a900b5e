// No rule sees these static moves, so the recipes alone choose, and both inserts share the slice.
func.func @moves_of_moves_are_left_to_the_recipes(%v: vector<2x4xf32>, %x: f32, %y: f32) -> (vector<1x2xf32>, vector<1x1x2xf32>) {
  %t = vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %column = vector.extract_strided_slice %t {offsets = [1, 0], sizes = [2, 1], strides = [1, 1]} : vector<4x2xf32> to vector<2x1xf32>
  %row = vector.transpose %column, [1, 0] : vector<2x1xf32> to vector<1x2xf32>
  %a = vector.insert %x, %row[0, 0] : f32 into vector<1x2xf32>
  %deep = vector.broadcast %row : vector<1x2xf32> to vector<1x1x2xf32>
  %b = vector.insert %y, %deep[0, 0, 1] : f32 into vector<1x1x2xf32>
  return %a, %b : vector<1x2xf32>, vector<1x1x2xf32>
}

// No rule sees a broadcast of vector arithmetic either, so the sum is not turned into a scalar.
func.func @move_of_arithmetic_is_left_to_the_recipes(%v: vector<1xi32>) -> vector<2x4xi32> {
  %sum = arith.addi %v, %v : vector<1xi32>
  %s = vector.extract %v[0] : i32 from vector<1xi32>
  %b = vector.broadcast %sum : vector<1xi32> to vector<4x2xi32>
  %t = vector.transpose %b, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %r = vector.insert %s, %t[1, 3] : i32 into vector<2x4xi32>
  return %r : vector<2x4xi32>
}

// The sum alone gains nothing as a scalar, but the product sees that it is a splat.
func.func @arithmetic_on_a_sum_of_splats(%s: f32) -> vector<4xf32> {
  %b = vector.broadcast %s : f32 to vector<4xf32>
  %x = arith.addf %b, %b : vector<4xf32>
  %y = arith.mulf %x, %b : vector<4xf32>
  return %y : vector<4xf32>
}

// No rule sees this float arithmetic, so it is not computed from the scalar, and the lanes that are read stay poison.
func.func @float_arithmetic_is_left_to_the_layouts(%s: f32, %i: index, %a: vector<3x2xf32>) -> vector<3x1xf32> {
  %two = arith.constant 2 : index
  %one = arith.constant 1 : index
  %p = vector.insert %s, %a[%two, -1] : f32 into vector<3x2xf32>
  %w = vector.insert %s, %p[2, %one] : f32 into vector<3x2xf32>
  %unset = vector.extract %w[2, 0] : f32 from vector<3x2xf32>
  %v = vector.insert %unset, %w[%i, %i] : f32 into vector<3x2xf32>
  %x = arith.mulf %v, %v : vector<3x2xf32>
  %y = arith.mulf %x, %x : vector<3x2xf32>
  %even, %odd = vector.deinterleave %y : vector<3x2xf32> -> vector<3x1xf32>
  %r = arith.subf %even, %even : vector<3x1xf32>
  return %r : vector<3x1xf32>
}
