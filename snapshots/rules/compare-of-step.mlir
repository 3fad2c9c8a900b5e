func.func @f(%count: i32) -> vector<[4]xi1> {
  %n = arith.index_cast %count : i32 to index
  %step = vector.step : vector<[4]xindex>
  %bound = vector.broadcast %n : index to vector<[4]xindex>
  %r = arith.cmpi slt, %step, %bound : vector<[4]xindex>
  return %r : vector<[4]xi1>
}
