// Only x + -0.0 and x - 0.0 are x.
func.func @zeros(%x: f32) -> (f32, f32, f32, f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %a = arith.addf %x, %plus : f32
  %b = arith.addf %x, %minus : f32
  %d = arith.subf %x, %plus : f32
  %e = arith.subf %x, %minus : f32
  %g = arith.mulf %x, %plus : f32
  return %a, %b, %d, %e, %g : f32, f32, f32, f32, f32
}

// Nothing is reassociated, and x - x may be a NaN.
func.func @no_regrouping(%x: f32) -> (f32, f32) {
  %one = arith.constant 1.0 : f32
  %sum = arith.addf %x, %one : f32
  %a = arith.addf %sum, %one : f32
  %b = arith.subf %x, %x : f32
  return %a, %b : f32, f32
}

// Both chains round twice.
func.func @two_roundings(%x: f64, %n: i64) -> (f16, f32) {
  %single = arith.truncf %x : f64 to f32
  %a = arith.truncf %single : f32 to f16
  %double = arith.sitofp %n : i64 to f64
  %b = arith.truncf %double : f64 to f32
  return %a, %b : f16, f32
}

// There is no direct cast between two formats of one width.
func.func @same_width(%x: f16) -> bf16 {
  %a = arith.extf %x : f16 to f32
  %r = arith.truncf %a : f32 to bf16
  return %r : bf16
}

// Only exact results fold.
func.func @roots() -> (f32, f32) {
  %four = arith.constant 4.0 : f32
  %a = math.sqrt %four : f32
  %b = math.sqrt %a : f32
  return %a, %b : f32, f32
}

// Formats whose bits we do not know stay.
func.func @unknown_format() -> f4E2M1FN {
  %a = arith.constant 1.0 : f4E2M1FN
  %r = arith.addf %a, %a : f4E2M1FN
  return %r : f4E2M1FN
}

func.func @plus_zero_of_either_sign(%x: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %a = arith.addf %x, %zero fastmath<nsz> : f32
  %b = arith.addf %x, %one fastmath<nsz> : f32
  return %a, %b : f32, f32
}

// f16 holds every f8E5M2. No such claim is made of a format that does not fold, nor under a rounding mode.
func.func @extended_and_cut_back(%x: f8E5M2, %y: f8E8M0FNU, %z: f16) -> (f16, f16, f32) {
  %wide_x = arith.extf %x : f8E5M2 to f32
  %wide_y = arith.extf %y : f8E8M0FNU to f32
  %wide_z = arith.extf %z : f16 to f64
  %a = arith.truncf %wide_x : f32 to f16
  %b = arith.truncf %wide_y : f32 to f16
  %c = arith.truncf %wide_z downward : f64 to f32
  return %a, %b, %c : f16, f16, f32
}
