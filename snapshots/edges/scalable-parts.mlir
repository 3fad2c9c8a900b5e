// The written part starts at 0 and grows with vscale, so it may reach lane 4.
func.func @scalable_then_fixed(%x: vector<[4]xf32>, %whole: vector<[8]xf32>) -> vector<4xf32> {
  %a = vector.scalable.insert %x, %whole[0] : vector<[4]xf32> into vector<[8]xf32>
  %r = vector.scalable.extract %a[4] : vector<4xf32> from vector<[8]xf32>
  return %r : vector<4xf32>
}

// The written part starts at 4 * vscale, which is never before lane 4.
func.func @fixed_then_scalable(%x: vector<[4]xf32>, %whole: vector<[8]xf32>) -> vector<4xf32> {
  %a = vector.scalable.insert %x, %whole[4] : vector<[4]xf32> into vector<[8]xf32>
  %r = vector.scalable.extract %a[0] : vector<4xf32> from vector<[8]xf32>
  return %r : vector<4xf32>
}

// The part goes to another place than it came from.
func.func @part_moved(%v: vector<[8]xf32>) -> vector<[8]xf32> {
  %part = vector.scalable.extract %v[0] : vector<4xf32> from vector<[8]xf32>
  %r = vector.scalable.insert %part, %v[4] : vector<4xf32> into vector<[8]xf32>
  return %r : vector<[8]xf32>
}
