// Nothing reads lane 3, so the insert goes.
func.func @unread(%v: vector<4xf32>, %x: f32, %n: index) -> vector<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> (vector<4xf32>) {
    %square = arith.mulf %a, %a : vector<4xf32>
    %next = vector.insert %x, %square[3] : f32 into vector<4xf32>
    scf.yield %next : vector<4xf32>
  }
  %r = vector.shuffle %end, %end [0, 1, 2] : vector<4xf32>, vector<4xf32>
  return %r : vector<3xf32>
}

// The division reads every lane, so the insert stays.
func.func @divided(%v: vector<2xi32>, %w: vector<2xi32>, %x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> (vector<2xi32>) {
    %quotient = arith.divui %w, %a : vector<2xi32>
    %next = vector.insert %x, %quotient[1] : i32 into vector<2xi32>
    scf.yield %next : vector<2xi32>
  }
  %r = vector.extract %end[0] : i32 from vector<2xi32>
  return %r : i32
}

// Two scalars become one vector.
func.func @joined(%v: vector<2xf32>, %m: memref<?x2xf32>, %n: index) -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start:2 = vector.to_elements %v : vector<2xf32>
  %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %start#0, %b = %start#1) -> (f32, f32) {
    %row = vector.load %m[%i, %c0] : memref<?x2xf32>, vector<2xf32>
    %lanes:2 = vector.to_elements %row : vector<2xf32>
    %x = arith.addf %a, %lanes#0 : f32
    %y = arith.addf %b, %lanes#1 : f32
    scf.yield %x, %y : f32, f32
  }
  %r = vector.from_elements %end#0, %end#1 : vector<2xf32>
  return %r : vector<2xf32>
}

// Each trip turns the lanes further, which no layout can spare.
func.func @rotated(%v: vector<4xf32>, %n: index) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> (vector<4xf32>) {
    %next = vector.shuffle %a, %a [1, 2, 3, 0] : vector<4xf32>, vector<4xf32>
    scf.yield %next : vector<4xf32>
  }
  return %end : vector<4xf32>
}
