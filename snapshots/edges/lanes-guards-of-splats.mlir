// flags: --disable-rule same-lanes

func.func @insert_that_leaves_a_long_splat(%s: f32) -> vector<512xf32> {
  %b = vector.broadcast %s : f32 to vector<512xf32>
  %r = vector.insert %s, %b[7] : f32 into vector<512xf32>
  return %r : vector<512xf32>
}
