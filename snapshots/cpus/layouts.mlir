// flags: --target avx2

// The product is computed in the order in which its operands come within blocks.
func.func @within_blocks(%v: vector<16xf32>) -> vector<16xf32> {
  %re, %im = vector.deinterleave %v : vector<16xf32> -> vector<8xf32>
  %p = arith.mulf %re, %im : vector<8xf32>
  %s = arith.addf %re, %im : vector<8xf32>
  %r = vector.interleave %p, %s : vector<8xf32> -> vector<16xf32>
  return %r : vector<16xf32>
}

// The product is computed where its user wants it, between lanes that nothing reads.
func.func @with_holes(%v: vector<8xf32>) -> vector<8xf32> {
  %re, %im = vector.deinterleave %v : vector<8xf32> -> vector<4xf32>
  %p = arith.mulf %re, %im : vector<4xf32>
  %r = vector.interleave %p, %im : vector<4xf32> -> vector<8xf32>
  return %r : vector<8xf32>
}

// A division runs on no other lanes.
func.func @division(%v: vector<8xi32>) -> vector<8xi32> {
  %a, %b = vector.deinterleave %v : vector<8xi32> -> vector<4xi32>
  %q = arith.divsi %a, %b : vector<4xi32>
  %r = vector.interleave %q, %b : vector<4xi32> -> vector<8xi32>
  return %r : vector<8xi32>
}
