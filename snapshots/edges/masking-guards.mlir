func.func @read_of_no_lane_is_its_padding(%m: memref<?xf32>, %i: index, %padding: f32) -> vector<4xf32> {
  %none = arith.constant dense<false> : vector<4xi1>
  %r = vector.mask %none { vector.transfer_read %m[%i], %padding : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @read_of_no_lane_is_its_pass_through(%m: memref<?xf32>, %i: index, %padding: f32, %other: vector<4xf32>) -> vector<4xf32> {
  %none = arith.constant dense<false> : vector<4xi1>
  %r = vector.mask %none, %other { vector.transfer_read %m[%i], %padding : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @read_of_all_lanes_drops_its_pass_through(%m: memref<?xf32>, %i: index, %padding: f32, %other: vector<4xf32>) -> vector<4xf32> {
  %all = arith.constant dense<true> : vector<4xi1>
  %r = vector.mask %all, %other { vector.transfer_read %m[%i], %padding : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}
