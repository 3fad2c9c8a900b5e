// Both junctions lose the reversal, and the value that never changes goes. Comments and attributes stay.
func.func @f(%v: vector<4xi32>, %w: vector<4xi32>, %n: i32) -> (vector<4xi32>, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %start = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
  %r:3 = scf.while (%i = %c0, // the counter
                    %a = %start, %limit = %n) : (i32, vector<4xi32>, i32) -> (i32, vector<4xi32>, i32) {
    %go = arith.cmpi slt, %i, %limit : i32
    scf.condition(%go) %i, %a, %limit : i32, vector<4xi32>, i32
  } do {
  ^bb0(%j: i32, %b: vector<4xi32> loc("sum"), %again: i32):
    // One more.
    %k = arith.addi %j, %c1 : i32
    %plain = vector.shuffle %b, %b [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
    %sum = arith.muli %plain, %w : vector<4xi32>
    %next = vector.shuffle %sum, %sum [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
    scf.yield %k, %next, %again : i32, vector<4xi32>, i32
  } attributes {acme.hot}
  %end = vector.shuffle %r#1, %r#1 [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
  return %end, %r#2 : vector<4xi32>, i32
}

// It may never end, so it stays although nothing uses it.
func.func @unused(%c: i1, %x: f32) {
  %r = scf.while (%a = %x) : (f32) -> f32 {
    scf.condition(%c) %a : f32
  } do {
  ^bb0(%b: f32):
    %next = arith.negf %b : f32
    scf.yield %next : f32
  }
  return
}
