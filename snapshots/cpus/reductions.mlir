// flags: --target neon

// The sums keep their order, and start from +0 as MLIR's lowering does.
func.func @side_by_side(%a: vector<2xf64>, %b: vector<2xf64>) -> vector<2xf64> {
  %x = vector.reduction <add>, %a : vector<2xf64> into f64
  %y = vector.reduction <add>, %b : vector<2xf64> into f64
  %sums = vector.from_elements %x, %y : vector<2xf64>
  return %sums : vector<2xf64>
}

// The transpose of the columns cancels.
func.func @columns(%m: vector<2x2xf64>, %start: vector<2xf64>) -> vector<2xf64> {
  %t = vector.transpose %m, [1, 0] : vector<2x2xf64> to vector<2x2xf64>
  %a = vector.extract %t[0] : vector<2xf64> from vector<2x2xf64>
  %b = vector.extract %t[1] : vector<2xf64> from vector<2x2xf64>
  %s:2 = vector.to_elements %start : vector<2xf64>
  %x = vector.reduction <mul>, %a, %s#0 : vector<2xf64> into f64
  %y = vector.reduction <mul>, %b, %s#1 : vector<2xf64> into f64
  %products = vector.from_elements %x, %y : vector<2xf64>
  return %products : vector<2xf64>
}

// The second needs the first.
func.func @in_a_row(%a: vector<4xf32>, %b: vector<4xf32>) -> f32 {
  %x = vector.reduction <add>, %a : vector<4xf32> into f32
  %y = vector.reduction <add>, %b, %x : vector<4xf32> into f32
  return %y : f32
}

// Which zero or NaN these give is LLVM's choice.
func.func @greatest(%a: vector<2xf64>, %b: vector<2xf64>) -> vector<2xf64> {
  %x = vector.reduction <maxnumf>, %a : vector<2xf64> into f64
  %y = vector.reduction <maxnumf>, %b : vector<2xf64> into f64
  %both = vector.from_elements %x, %y : vector<2xf64>
  return %both : vector<2xf64>
}
