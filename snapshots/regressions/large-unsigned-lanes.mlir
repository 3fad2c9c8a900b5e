// The lanes of a new constant of uiN are written without a sign.
func.func @f() -> vector<2xui8> {
  %v = arith.constant dense<[[1, 2], [128, 255]]> : vector<2x2xui8>
  %row = vector.extract %v[1] : vector<2xui8> from vector<2x2xui8>
  return %row : vector<2xui8>
}
