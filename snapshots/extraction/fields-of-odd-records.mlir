// flags: --target llvm
// Records of three bytes are joined whole, and each field is taken from all of them at once.
func.func @f(%p0: vector<3xi8>, %p1: vector<3xi8>, %p2: vector<3xi8>, %p3: vector<3xi8>, %p4: vector<3xi8>, %p5: vector<3xi8>, %p6: vector<3xi8>, %p7: vector<3xi8>) -> (vector<8xi8>, vector<8xi8>, vector<8xi8>) {
  %e0:3 = vector.to_elements %p0 : vector<3xi8>
  %e1:3 = vector.to_elements %p1 : vector<3xi8>
  %e2:3 = vector.to_elements %p2 : vector<3xi8>
  %e3:3 = vector.to_elements %p3 : vector<3xi8>
  %e4:3 = vector.to_elements %p4 : vector<3xi8>
  %e5:3 = vector.to_elements %p5 : vector<3xi8>
  %e6:3 = vector.to_elements %p6 : vector<3xi8>
  %e7:3 = vector.to_elements %p7 : vector<3xi8>
  %r = vector.from_elements %e0#0, %e1#0, %e2#0, %e3#0, %e4#0, %e5#0, %e6#0, %e7#0 : vector<8xi8>
  %g = vector.from_elements %e0#1, %e1#1, %e2#1, %e3#1, %e4#1, %e5#1, %e6#1, %e7#1 : vector<8xi8>
  %b = vector.from_elements %e0#2, %e1#2, %e2#2, %e3#2, %e4#2, %e5#2, %e6#2, %e7#2 : vector<8xi8>
  return %r, %g, %b : vector<8xi8>, vector<8xi8>, vector<8xi8>
}
