// [1] is vscale lanes.
func.func @scalable_unit(%x: vector<[1]xf32>) -> f32 {
  %r = vector.reduction <add>, %x : vector<[1]xf32> into f32
  return %r : f32
}

// An inactive lane keeps its accumulator.
func.func @masked_unit_dimension(%m: vector<4xi1>, %x: vector<4xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %mask = vector.shape_cast %m : vector<4xi1> to vector<4x1xi1>
  %source = vector.shape_cast %x : vector<4xf32> to vector<4x1xf32>
  %r = vector.mask %mask { vector.multi_reduction <add>, %source, %acc [1] : vector<4x1xf32> to vector<4xf32> } : vector<4x1xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @with_accumulator(%x: vector<1xf32>, %acc: f32) -> f32 {
  %r = vector.reduction <mul>, %x, %acc fastmath<nnan> : vector<1xf32> into f32
  return %r : f32
}

// The least of no signed bytes is 127.
func.func @no_lane(%x: vector<4xi8>) -> i8 {
  %m = arith.constant dense<false> : vector<4xi1>
  %r = vector.mask %m { vector.reduction <minsi>, %x : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %r : i8
}

// Starting from %y would round differently.
func.func @float_sum(%x: vector<4xf32>, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = vector.reduction <add>, %x, %zero : vector<4xf32> into f32
  %r = arith.addf %sum, %y : f32
  return %r : f32
}

// The larger of 0 and the lanes is no sum.
func.func @other_kind(%x: vector<4xi32>, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %most = vector.reduction <maxsi>, %x, %zero : vector<4xi32> into i32
  %r = arith.addi %most, %y : i32
  return %r : i32
}

func.func @sum_added_to(%v: vector<2x3xi32>, %addend: vector<2xi32>) -> vector<2xi32> {
  %zero = arith.constant dense<0> : vector<2xi32>
  %sum = vector.multi_reduction <add>, %v, %zero [1] : vector<2x3xi32> to vector<2xi32>
  %r = arith.addi %sum, %addend : vector<2xi32>
  return %r : vector<2xi32>
}

func.func @sum_of_splat() -> i32 {
  %threes = arith.constant dense<3> : vector<100xi32>
  %r = vector.reduction <add>, %threes : vector<100xi32> into i32
  return %r : i32
}
