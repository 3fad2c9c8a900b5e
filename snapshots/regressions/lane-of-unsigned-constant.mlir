// A vector of ui8 can be a constant, but a scalar cannot, so the extracts stay.
func.func @f(%i: index) -> (ui8, ui8, vector<2xui8>) {
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xui8>
  %splat = arith.constant dense<7> : vector<4xui8>
  %lane = vector.extract %v[1, 0] : ui8 from vector<2x2xui8>
  %any = vector.extract %splat[%i] : ui8 from vector<4xui8>
  %row = vector.extract %v[1] : vector<2xui8> from vector<2x2xui8>
  return %lane, %any, %row : ui8, ui8, vector<2xui8>
}

func.func @through_an_insert(%x: si32) -> si32 {
  %v = arith.constant dense<[1, 2, 3]> : vector<3xsi32>
  %w = vector.insert %x, %v[1] : si32 into vector<3xsi32>
  %lane = vector.extract %w[2] : si32 from vector<3xsi32>
  return %lane : si32
}
