func.func @negated_integer_comparison(%x: vector<4xi32>, %y: vector<4xi32>) -> vector<4xi1> {
  %true = arith.constant dense<true> : vector<4xi1>
  %less = arith.cmpi slt, %x, %y : vector<4xi32>
  %r = arith.xori %less, %true : vector<4xi1>
  return %r : vector<4xi1>
}

func.func @sign_extended_true_is_all_ones(%b: vector<4xi1>) -> vector<4xi1> {
  %ones = arith.constant dense<-1> : vector<4xi32>
  %wide = arith.extsi %b : vector<4xi1> to vector<4xi32>
  %r = arith.cmpi eq, %wide, %ones : vector<4xi32>
  return %r : vector<4xi1>
}

func.func @unsigned_bound_of_31_bits_makes_a_mask(%count: i31) -> vector<[4]xi1> {
  %step = vector.step : vector<[4]xindex>
  %n = arith.index_castui %count : i31 to index
  %bound = vector.broadcast %n : index to vector<[4]xindex>
  %r = arith.cmpi slt, %step, %bound : vector<[4]xindex>
  return %r : vector<[4]xi1>
}

func.func @no_step_is_negative() -> vector<[4]xi1> {
  %step = vector.step : vector<[4]xindex>
  %zero = arith.constant dense<0> : vector<[4]xindex>
  %r = arith.cmpi sge, %step, %zero : vector<[4]xindex>
  return %r : vector<[4]xi1>
}

// As a mask, it would be lowered with its bound cut to 32 bits.
func.func @constant_bound_beyond_32_bits_stays() -> vector<[4]xi1> {
  %step = vector.step : vector<[4]xindex>
  %huge = arith.constant dense<2147483648> : vector<[4]xindex>
  %r = arith.cmpi slt, %step, %huge : vector<[4]xindex>
  return %r : vector<[4]xi1>
}
