// As masks, these would be lowered with their bounds cut to 32 bits.
func.func @stay(%count: i32) -> (vector<[4]xi1>, vector<[4]xi1>) {
  %step = vector.step : vector<[4]xindex>
  %huge = arith.constant dense<3000000000> : vector<[4]xindex>
  %a = arith.cmpi ult, %step, %huge : vector<[4]xindex>
  %n = arith.index_castui %count : i32 to index
  %bound = vector.broadcast %n : index to vector<[4]xindex>
  %b = arith.cmpi sgt, %bound, %step : vector<[4]xindex>
  return %a, %b : vector<[4]xi1>, vector<[4]xi1>
}
