func.func @lane(%v: vector<2xf32>) -> f32 {
  %swapped = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
  %zero = arith.constant 0 : index
  %lane = vector.extract %swapped[%zero] : f32 from vector<2xf32>
  return %lane : f32
}
