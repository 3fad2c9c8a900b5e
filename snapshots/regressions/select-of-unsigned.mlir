// arith.extsi makes only signless integers.
func.func @f(%c: vector<2xi1>) -> vector<2xui8> {
  %ones = arith.constant dense<255> : vector<2xui8>
  %zero = arith.constant dense<0> : vector<2xui8>
  %r = arith.select %c, %ones, %zero : vector<2xi1>, vector<2xui8>
  return %r : vector<2xui8>
}
