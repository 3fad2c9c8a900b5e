// The splats of %s stand before the branch that enters the loop.
func.func @f(%s: vector<2xf32>, %m: memref<2x8xf32>, %i: index, %j: index) {
  %b = vector.broadcast %s : vector<2xf32> to vector<8x2xf32>
  %t = vector.transpose %b, [1, 0] : vector<8x2xf32> to vector<2x8xf32>
  cf.br ^loop
^loop:
  %r0 = vector.load %m[%i, %i] : memref<2x8xf32>, vector<8xf32>
  %r1 = vector.load %m[%j, %i] : memref<2x8xf32>, vector<8xf32>
  %p = ub.poison : vector<2x8xf32>
  %i0 = vector.insert %r0, %p[0] : vector<8xf32> into vector<2x8xf32>
  %i1 = vector.insert %r1, %i0[1] : vector<8xf32> into vector<2x8xf32>
  %d = arith.divf %i1, %t : vector<2x8xf32>
  %d0 = vector.extract %d[0] : vector<8xf32> from vector<2x8xf32>
  %d1 = vector.extract %d[1] : vector<8xf32> from vector<2x8xf32>
  %again = "test.use"(%d0, %d1) : (vector<8xf32>, vector<8xf32>) -> i1
  cf.cond_br %again, ^loop, ^end
^end:
  return
}
