func.func @f(%x: f32) -> f32 {
  %false = arith.constant false
  %r = scf.if %false -> (f32) {
    scf.yield %x : f32
  } else {
    %y = arith.negf %x : f32
    scf.yield %y : f32
  }
  return %r : f32
}
