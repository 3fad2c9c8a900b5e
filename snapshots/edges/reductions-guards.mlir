// A sum of floats depends on its order.
func.func @sum_of_constant_floats_stays() -> f32 {
  %v = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
  %r = vector.reduction <add>, %v : vector<4xf32> into f32
  return %r : f32
}

func.func @rows_of_constants_are_not_one_sum(%acc: vector<2xi32>) -> vector<2xi32> {
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x2xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

func.func @longest_splat_that_is_summed() -> (i32, i32) {
  %longest = arith.constant dense<3> : vector<4096xi32>
  %too_long = arith.constant dense<3> : vector<4097xi32>
  %a = vector.reduction <add>, %longest : vector<4096xi32> into i32
  %b = vector.reduction <add>, %too_long : vector<4097xi32> into i32
  return %a, %b : i32, i32
}

#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
func.func @contraction_starts_from_its_addend(%v: vector<4xi32>, %w: vector<4xi32>, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %dot = vector.contract #dot %v, %w, %zero : vector<4xi32>, vector<4xi32> into i32
  %r = arith.addi %dot, %x : i32
  return %r : i32
}
