// The lanes are 6, -1, 0 and the bits of 1.0.
func.func @known() -> vector<4xi16> {
  %a = llvm.mlir.constant(6 : index) : i16
  %b = llvm.mlir.constant(-1 : i8) : i16
  %c = llvm.mlir.constant(false) : i16
  %d = llvm.mlir.constant(1.0 : f16) : i16
  %r = vector.from_elements %a, %b, %c, %d : vector<4xi16>
  return %r : vector<4xi16>
}

func.func @in_doubt() -> (vector<2xi8>, vector<2xi8>) {
  %a = llvm.mlir.constant(true) : i8
  %b = llvm.mlir.constant(300 : index) : i8
  %x = vector.broadcast %a : i8 to vector<2xi8>
  %y = vector.broadcast %b : i8 to vector<2xi8>
  return %x, %y : vector<2xi8>, vector<2xi8>
}
