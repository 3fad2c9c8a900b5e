// A window of many rows is looked up lane by lane: inside it, beside it and below it.
func.func @tall_window(%part: vector<280x2xf32>, %v: vector<300x4xf32>) -> (f32, f32, f32, f32) {
  %a = vector.insert_strided_slice %part, %v {offsets = [3, 1], strides = [1, 1]} : vector<280x2xf32> into vector<300x4xf32>
  %inside = vector.extract %a[10, 2] : f32 from vector<300x4xf32>
  %beside = vector.extract %a[10, 3] : f32 from vector<300x4xf32>
  %below = vector.extract %a[283, 1] : f32 from vector<300x4xf32>
  %above = vector.extract %a[2, 1] : f32 from vector<300x4xf32>
  return %inside, %beside, %below, %above : f32, f32, f32, f32
}

// A window of few rows is kept as runs of lanes.
func.func @flat_window(%part: vector<2x3xf32>, %v: vector<4x100xf32>) -> (f32, f32) {
  %a = vector.insert_strided_slice %part, %v {offsets = [1, 5], strides = [1, 1]} : vector<2x3xf32> into vector<4x100xf32>
  %inside = vector.extract %a[2, 6] : f32 from vector<4x100xf32>
  %beside = vector.extract %a[1, 8] : f32 from vector<4x100xf32>
  return %inside, %beside : f32, f32
}

// Where the first lane comes from depends on vscale.
func.func @across_scalable_blocks(%v: vector<[4]x1xf32>, %w: vector<2x3x[2]xf32>) -> (f32, f32) {
  %a = vector.shape_cast %v : vector<[4]x1xf32> to vector<2x[2]xf32>
  %b = vector.shape_cast %w : vector<2x3x[2]xf32> to vector<6x[2]xf32>
  %x = vector.extract %a[1, 0] : f32 from vector<2x[2]xf32>
  %y = vector.extract %b[3, 1] : f32 from vector<6x[2]xf32>
  return %x, %y : f32, f32
}

// Too large for a lane map, but only a unit dimension moves.
func.func @huge_transpose(%v: vector<1x100000x100000xf32>) -> vector<10000000000xf32> {
  %t = vector.transpose %v, [1, 0, 2] : vector<1x100000x100000xf32> to vector<100000x1x100000xf32>
  %r = vector.shape_cast %t : vector<100000x1x100000xf32> to vector<10000000000xf32>
  return %r : vector<10000000000xf32>
}
