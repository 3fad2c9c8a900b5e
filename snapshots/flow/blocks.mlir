// The loop carries the vector as it comes, and neither %x nor the unused count.
func.func @loop(%v: vector<4xf32>, %w: vector<4xf32>, %x: f32, %n: index) -> (vector<4xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  cf.br ^head(%c0, %start, %x, %c0 : index, vector<2x2xf32>, f32, index)
^head(%i: index, %a: vector<2x2xf32>, %same: f32, %count: index):
  %go = arith.cmpi slt, %i, %n : index
  cf.cond_br %go weights([9, 1]), ^body, ^done(%a : vector<2x2xf32>)
^body:
  %flat = vector.shape_cast %a : vector<2x2xf32> to vector<4xf32>
  %sum = arith.addf %flat, %w : vector<4xf32>
  %next = vector.shape_cast %sum : vector<4xf32> to vector<2x2xf32>
  %j = arith.addi %i, %c1 : index
  %more = arith.addi %count, %i : index
  cf.br ^head(%j, %next, %same, %more : index, vector<2x2xf32>, f32, index) {acme.back_edge}
^done(%last: vector<2x2xf32>):
  %r = vector.shape_cast %last : vector<2x2xf32> to vector<4xf32>
  return %r, %same : vector<4xf32>, f32
}

// One block is left.
func.func @constant(%x: f32) -> f32 {
  %true = arith.constant true
  cf.cond_br %true, ^then, ^else(%x : f32)
^else(%unreached: f32):
  vector.print %unreached : f32
  cf.br ^join(%unreached : f32)
^then:
  %y = arith.negf %x : f32
  cf.br ^join(%y : f32)
^join(%r: f32):
  return %r : f32
}

// Each edge keeps its own operand.
func.func @two_edges(%c: i1, %x: f32, %y: f32) -> f32 {
  cf.cond_br %c, ^join(%x, %x : f32, f32), ^join(%x, %y : f32, f32)
^join(%same: f32, %either: f32):
  %r = arith.addf %same, %either : f32
  return %r : f32
}

// What an unknown terminator passes is its own affair.
func.func @unknown(%x: f32) {
  "acme.jump"(%x)[^next] : (f32) -> ()
^next(%unused: f32):
  return
}

// Moves fold from block to block where no loop lies between.
func.func @lanes_from_several_blocks(%v: vector<3xf32>, %x: f32, %y: f32, %c: i1) -> vector<3xf32> {
  %first = vector.insert %x, %v[0] : f32 into vector<3xf32>
  cf.cond_br %c, ^second(%x : f32), ^second(%y : f32)
^second(%p: f32):
  %both = vector.insert %p, %first[1] : f32 into vector<3xf32>
  cf.cond_br %c, ^third(%y : f32), ^third(%p : f32)
^third(%q: f32):
  %all = vector.insert %q, %both[2] : f32 into vector<3xf32>
  return %all : vector<3xf32>
}
