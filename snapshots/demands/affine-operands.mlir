// A symbol of affine.apply may be any index but a dimension, also by way of another affine.apply.
// The products keep these from being folded.
func.func @no_dimension(%m: memref<?xindex>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %direct = arith.addi %i, %zero : index
    %a = affine.apply affine_map<()[s] -> (s * s)>()[%direct]
    %indirect = arith.muli %i, %one : index
    %b = affine.apply affine_map<(d) -> (d + 1)>(%indirect)
    %c = affine.apply affine_map<(d)[s] -> (d * s)>(%a)[%b]
    memref.store %c, %m[%n] : memref<?xindex>
  }
  return
}

// A sum of symbols is one, but a lane of a sum of vectors is not.
func.func @symbol(%m: memref<?xf32>, %v: vector<2xindex>, %w: vector<2xindex>, %x: f32, %c: i1) {
  %a = vector.extract %v[0] : index from vector<2xindex>
  %b = vector.extract %w[0] : index from vector<2xindex>
  scf.if %c {
    %sum = arith.addi %a, %b : index
    affine.store %x, %m[symbol(%sum)] : memref<?xf32>
  }
  return
}

func.func @folds(%m: memref<?xf32>, %n: index, %x: f32) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %same = arith.addi %n, %zero : index
    affine.store %x, %m[%i + symbol(%same)] : memref<?xf32>
  }
  return
}
