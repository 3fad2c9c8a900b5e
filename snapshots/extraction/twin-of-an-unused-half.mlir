// The unused half equals %b. The extract keeps reading %b, or rounds would take turns.
func.func @f(%a: vector<2xf32>, %b: vector<1xf32>) -> (vector<2xf32>, vector<1xf32>, f32) {
  %s = vector.shuffle %a, %b [2, 1] : vector<2xf32>, vector<1xf32>
  %h:2 = vector.deinterleave %s : vector<2xf32> -> vector<1xf32>
  %x = vector.extract %b[0] : f32 from vector<1xf32>
  return %s, %h#1, %x : vector<2xf32>, vector<1xf32>, f32
}
