// A huge splat stays a splat, or stays a bitcast.
func.func @huge() -> (vector<2000000000xi8>, vector<2000000000xi8>) {
  %even = arith.constant dense<257> : vector<1000000000xi16>
  %uneven = arith.constant dense<1> : vector<1000000000xi16>
  %a = vector.bitcast %even : vector<1000000000xi16> to vector<2000000000xi8>
  %b = vector.bitcast %uneven : vector<1000000000xi16> to vector<2000000000xi8>
  return %a, %b : vector<2000000000xi8>, vector<2000000000xi8>
}

func.func @scalable() -> vector<[2]xf32> {
  %a = arith.constant dense<2.0> : vector<[4]xf16>
  %r = vector.bitcast %a : vector<[4]xf16> to vector<[2]xf32>
  return %r : vector<[2]xf32>
}

// The lanes are written as 255.
func.func @unsigned() -> vector<2xui8> {
  %a = arith.constant dense<-1> : vector<2xi8>
  %r = vector.bitcast %a : vector<2xi8> to vector<2xui8>
  return %r : vector<2xui8>
}
