func.func @f(%v: vector<9000xi8>, %x: vector<5000xi8>) -> vector<5000xi8> {
  %a = vector.insert_strided_slice %x, %v {offsets = [7], strides = [1]} : vector<5000xi8> into vector<9000xi8>
  %r = vector.extract_strided_slice %a {offsets = [7], sizes = [5000], strides = [1]} : vector<9000xi8> to vector<5000xi8>
  return %r : vector<5000xi8>
}
