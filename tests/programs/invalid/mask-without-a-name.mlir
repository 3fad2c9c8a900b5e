func.func @f(%k: vector<2xi8>, %v: vector<2xi8>) {
  vector.mask %k { vector.reduction <add>, %v : vector<2xi8> into i8 } : vector<2xi8> -> i8
  return
}
