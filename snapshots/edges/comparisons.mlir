// The first 3 lanes; none; all; and the lanes from 3 on, which are no mask.
func.func @large_step() -> (vector<100xi1>, vector<100xi1>, vector<100xi1>, vector<100xi1>) {
  %s = vector.step : vector<100xindex>
  %two = arith.constant dense<2> : vector<100xindex>
  %last = arith.constant dense<99> : vector<100xindex>
  %a = arith.cmpi ule, %s, %two : vector<100xindex>
  %b = arith.cmpi ugt, %s, %last : vector<100xindex>
  %d = arith.cmpi uge, %last, %s : vector<100xindex>
  %e = arith.cmpi sgt, %s, %two : vector<100xindex>
  return %a, %b, %d, %e : vector<100xi1>, vector<100xi1>, vector<100xi1>, vector<100xi1>
}

// A scalable step goes past 4.
func.func @scalable_step() -> (vector<[4]xi1>, vector<[4]xi1>) {
  %s = vector.step : vector<[4]xindex>
  %four = arith.constant dense<4> : vector<[4]xindex>
  %a = arith.cmpi ult, %s, %four : vector<[4]xindex>
  %b = arith.cmpi eq, %s, %four : vector<[4]xindex>
  return %a, %b : vector<[4]xi1>, vector<[4]xi1>
}

// A negative bound clears a mask, but is large as an unsigned number.
func.func @unsigned_bound(%n: index) -> vector<[4]xi1> {
  %s = vector.step : vector<[4]xindex>
  %b = vector.broadcast %n : index to vector<[4]xindex>
  %r = arith.cmpi ult, %s, %b : vector<[4]xindex>
  return %r : vector<[4]xi1>
}

// The select ignores the poison that it does not choose.
func.func @select_of_poison(%b: i1, %x: f32) -> f32 {
  %p = ub.poison : f32
  %r = arith.select %b, %p, %x : f32
  return %r : f32
}

func.func @with_the_greatest(%x: i8) -> (i1, i1, i1) {
  %max = arith.constant 127 : i8
  %a = arith.cmpi sle, %x, %max : i8
  %b = arith.cmpi sgt, %x, %max : i8
  %c = arith.cmpi slt, %x, %max : i8
  return %a, %b, %c : i1, i1, i1
}

// Only an extended boolean, against one of its two values, is the boolean or its opposite.
func.func @not_quite_boolean(%b: i1, %x: i8) -> (i1, i1, i1) {
  %wide = arith.extui %b : i1 to i8
  %zero = arith.constant 0 : i8
  %two = arith.constant 2 : i8
  %p = arith.cmpi ne, %wide, %two : i8
  %q = arith.cmpi ne, %x, %zero : i8
  %r = arith.cmpi eq, %wide, %zero : i8
  return %p, %q, %r : i1, i1, i1
}

// The opposite comparison would not make a NaN poison.
func.func @negated_with_flags(%x: f32, %y: f32) -> i1 {
  %true = arith.constant true
  %less = arith.cmpf olt, %x, %y fastmath<nnan> : f32
  %r = arith.xori %less, %true : i1
  return %r : i1
}
