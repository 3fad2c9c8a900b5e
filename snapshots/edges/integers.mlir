// Division by zero and the one quotient that overflows are undefined, and stay.
func.func @undefined_divisions() -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %a = arith.divui %least, %zero : i8
  %b = arith.divsi %least, %minus : i8
  return %a, %b : i8, i8
}

// Each result is poison.
func.func @broken_promises() -> (i8, i8, i8, i4) {
  %c3 = arith.constant 3 : i8
  %c8 = arith.constant 8 : i8
  %a = arith.shli %c3, %c8 : i8
  %b = arith.subi %c3, %c8 overflow<nuw> : i8
  %d = arith.divui %c8, %c3 exact : i8
  %e = arith.trunci %c8 overflow<nsw> : i8 to i4
  return %a, %b, %d, %e : i8, i8, i8, i4
}

// 2^64 squared is 2^128.
func.func @wide() -> i200 {
  %a = arith.constant 18446744073709551616 : i200
  %r = arith.muli %a, %a : i200
  return %r : i200
}

// The position is 5.
func.func @computed_index(%v: vector<8xf32>) -> f32 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %at = arith.addi %c2, %c3 : index
  %r = vector.extract %v[%at] : f32 from vector<8xf32>
  return %r : f32
}

// x - 5, x + 1, -1 - x, x - 1 and 5 - x. The flag does not hold for the new sum.
func.func @offsets(%x: i8) -> (i8, i8, i8, i8, i8) {
  %c2 = arith.constant 2 : i8
  %c3 = arith.constant 3 : i8
  %down = arith.subi %x, %c2 : i8
  %from = arith.subi %c2, %x : i8
  %a = arith.subi %down, %c3 : i8
  %b = arith.addi %c3, %down overflow<nsw> : i8
  %d = arith.subi %from, %c3 : i8
  %e = arith.subi %c3, %from : i8
  %g = arith.subi %c3, %down : i8
  return %a, %b, %d, %e, %g : i8, i8, i8, i8, i8
}

// Only a product that cannot wrap divides back.
func.func @quotients(%x: i8, %y: i8) -> (i8, i8, i8) {
  %p = arith.muli %x, %y overflow<nuw> : i8
  %q = arith.muli %x, %y overflow<nsw> : i8
  %a = arith.divui %p, %y : i8
  %b = arith.divsi %p, %y : i8
  %d = arith.divsi %q, %x : i8
  return %a, %b, %d : i8, i8, i8
}

// y, -y, x and y.
func.func @cancellations(%x: i8, %y: i8) -> (i8, i8, i8, i8) {
  %less = arith.subi %x, %y : i8
  %mixed = arith.xori %x, %y : i8
  %a = arith.subi %x, %less : i8
  %b = arith.subi %less, %x : i8
  %d = arith.addi %y, %less : i8
  %e = arith.xori %x, %mixed : i8
  return %a, %b, %d, %e : i8, i8, i8, i8
}

// A constant on the left of these is not neutral.
func.func @not_commutative(%x: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %a = arith.subi %zero, %x : i8
  %b = arith.divui %one, %x : i8
  return %a, %b : i8, i8
}

// index may be narrower than i64.
func.func @through_index(%x: i64) -> i64 {
  %i = arith.index_cast %x : i64 to index
  %r = arith.index_cast %i : index to i64
  return %r : i64
}

// Zeros go on top of copies of the sign.
func.func @sign_then_zeros(%x: i8) -> i32 {
  %a = arith.extsi %x : i8 to i16
  %r = arith.extui %a : i16 to i32
  return %r : i32
}

// The product may have wrapped round, unless a flag of the same signedness says otherwise.
func.func @product_divided_again(%x: i8, %y: i8) -> (i8, i8, i8) {
  %plain = arith.muli %x, %y : i8
  %signed = arith.muli %x, %y overflow<nsw> : i8
  %a = arith.divui %signed, %y : i8
  %b = arith.divsi %plain, %y : i8
  %c = arith.divsi %signed, %y : i8
  return %a, %b, %c : i8, i8, i8
}

// Only a zero stays zero when it is shifted.
func.func @shifted_constants(%by: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %a = arith.shli %zero, %by : i8
  %b = arith.shli %one, %by : i8
  return %a, %b : i8, i8
}

// true is also -1, so the signed product can overflow.
func.func @times_true(%x: i1) -> (i1, i1) {
  %true = arith.constant true
  %a = arith.muli %x, %true : i1
  %b = arith.muli %x, %true overflow<nsw> : i1
  return %a, %b : i1, i1
}
