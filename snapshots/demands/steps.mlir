// Only the step of 4 folds. A bound may be any constant.
func.func @steps(%n: index, %x: f32) -> f32 {
  %steps = arith.constant dense<[0, 4, -2]> : vector<3xindex>
  %from = vector.extract %steps[0] : index from vector<3xindex>
  %four = vector.extract %steps[1] : index from vector<3xindex>
  %negative = vector.extract %steps[2] : index from vector<3xindex>
  %sum = scf.parallel (%i, %j) = (%from, %from) to (%n, %n) step (%four, %negative) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
  }
  return %sum : f32
}

// MLIR sees through the constants of other dialects, and through those with attributes.
func.func @other_constants(%n: index) {
  %zero = arith.constant 0 : index
  %foreign = index.constant 0
  %noted = arith.constant {note} 0 : index
  %a = arith.addi %foreign, %zero : index
  %b = arith.addi %noted, %zero : index
  %c = arith.addi %n, %zero : index
  scf.parallel (%i, %j, %k) = (%n, %n, %n) to (%n, %n, %n) step (%a, %b, %c) {
  }
  return
}
