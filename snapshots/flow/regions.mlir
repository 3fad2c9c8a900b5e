// The inner loop is reshaped, and copied out of the branch with its attribute. Its names do not clash with later ones.
func.func @nest(%x: f32, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %r = scf.if %true -> f32 {
    %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%same = %x, %a = %x) -> (f32, f32) {
      %1 = scf.if %true -> f32 {
        %2 = arith.addf %a, %same : f32
        scf.yield %2 : f32
      } else {
        scf.yield %a : f32
      }
      scf.yield %same, %1 : f32, f32
    } {acme.note}
    scf.yield %0#1 : f32
  } else {
    scf.yield %x : f32
  }
  %0 = arith.negf %r : f32
  return %0 : f32
}

// No trip, and one trip where the bounds are unsigned.
func.func @trips(%x: f32, %n: index) -> (f32, f32) {
  %c1 = arith.constant 1 : index
  %none = scf.for %i = %n to %n step %c1 iter_args(%a = %x) -> f32 {
    %next = arith.negf %a : f32
    scf.yield %next : f32
  }
  %from = arith.constant 127 : i8
  %to = arith.constant -128 : i8
  %by = arith.constant 1 : i8
  %one = scf.for unsigned %i = %from to %to step %by iter_args(%a = %x) -> f32 : i8 {
    %next = arith.negf %a : f32
    scf.yield %next : f32
  }
  return %none, %one : f32, f32
}

// Folding would lose the attribute.
func.func @annotated(%x: f32) {
  %true = arith.constant true
  scf.if %true {
    vector.print %x : f32
  } {acme.note}
  return
}

// Both cases give 1 for the first result, and nothing uses the last.
func.func @switch(%i: index, %x: f32) -> (i32, f32) {
  %r:3 = scf.index_switch %i -> i32, f32, index
  case 2 {
    %one = arith.constant 1 : i32
    %y = arith.negf %x : f32
    scf.yield %one, %y, %i : i32, f32, index
  }
  default {
    %one = arith.constant 1 : i32
    %j = arith.addi %i, %i : index
    scf.yield %one, %x, %j : i32, f32, index
  }
  return %r#0, %r#1 : i32, f32
}
