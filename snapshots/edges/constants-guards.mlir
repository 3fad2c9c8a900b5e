// flags: --disable-rule constant-or-poison-lanes
// Only the equality is left, which must not choose among several results.

func.func @any_nan_stays() -> f32 {
  %infinity = arith.constant 0x7F800000 : f32
  %r = arith.subf %infinity, %infinity : f32
  return %r : f32
}

func.func @either_zero_stays() -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %max = arith.maxnumf %plus, %minus : f32
  %min = arith.minnumf %plus, %minus : f32
  return %max, %min : f32, f32
}

func.func @certain_results_fold() -> (f32, f32) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %max = arith.maxnumf %one, %two : f32
  %zero = arith.subf %one, %one : f32
  return %max, %zero : f32, f32
}
