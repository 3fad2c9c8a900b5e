"func.func"() <{function_type = (f32, index, i1) -> f32, sym_name = "f"}> ({
^bb0(%x: f32, %n: index, %c: i1):
  %r:2 = "affine.for"(%n, %x, %x) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 1, 2>, step = 1 : index, upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
  ^bb0(%i: index, %same: f32, %a: f32):
    %next = "arith.addf"(%a, %same) : (f32, f32) -> f32
    "affine.yield"(%same, %next) : (f32, f32) -> ()
  }) {acme.note} : (index, f32, f32) -> (f32, f32)
  %once = "affine.for"(%r#1) <{lowerBoundMap = affine_map<() -> (3)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 2 : index, upperBoundMap = affine_map<() -> (5)>}> ({
  ^bb0(%i: index, %a: f32):
    "vector.print"(%i) : (index) -> ()
    %next = "arith.negf"(%a) : (f32) -> f32
    "affine.yield"(%next) : (f32) -> ()
  }) : (f32) -> f32
  "cf.cond_br"(%c, %x, %once, %x, %x)[^bb1, ^bb1] <{operandSegmentSizes = array<i32: 1, 2, 2>}> : (i1, f32, f32, f32, f32) -> ()
^bb1(%unused: f32, %either: f32):
  "func.return"(%either) : (f32) -> ()
}) : () -> ()
