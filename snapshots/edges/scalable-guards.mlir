func.func @part_of_poison_is_not_written(%v: vector<[8]xf32>) -> vector<[8]xf32> {
  %poison = ub.poison : vector<4xf32>
  %r = vector.scalable.insert %poison, %v[4] : vector<4xf32> into vector<[8]xf32>
  return %r : vector<[8]xf32>
}

func.func @part_of_the_same_splat_is_not_written(%s: f32) -> vector<[8]xf32> {
  %part = vector.broadcast %s : f32 to vector<4xf32>
  %whole = vector.broadcast %s : f32 to vector<[8]xf32>
  %r = vector.scalable.insert %part, %whole[4] : vector<4xf32> into vector<[8]xf32>
  return %r : vector<[8]xf32>
}
