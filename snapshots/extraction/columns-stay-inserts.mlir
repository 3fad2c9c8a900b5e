// flags: --target llvm
// A column lowers to one insert for each row, so shuffles of single lanes would gain nothing.
func.func @f(%m: vector<4x4xi8>, %a: vector<4x1xi8>, %b: vector<4x1xi8>, %c: vector<4x1xi8>) -> (vector<4xi8>, vector<4xi8>, vector<4xi8>, vector<4xi8>) {
  %m1 = vector.insert_strided_slice %a, %m {offsets = [0, 1], strides = [1, 1]} : vector<4x1xi8> into vector<4x4xi8>
  %m2 = vector.insert_strided_slice %b, %m1 {offsets = [0, 2], strides = [1, 1]} : vector<4x1xi8> into vector<4x4xi8>
  %m3 = vector.insert_strided_slice %c, %m2 {offsets = [0, 3], strides = [1, 1]} : vector<4x1xi8> into vector<4x4xi8>
  %r0 = vector.extract %m3[0] : vector<4xi8> from vector<4x4xi8>
  %r1 = vector.extract %m3[1] : vector<4xi8> from vector<4x4xi8>
  %r2 = vector.extract %m3[2] : vector<4xi8> from vector<4x4xi8>
  %r3 = vector.extract %m3[3] : vector<4xi8> from vector<4x4xi8>
  return %r0, %r1, %r2, %r3 : vector<4xi8>, vector<4xi8>, vector<4xi8>, vector<4xi8>
}
