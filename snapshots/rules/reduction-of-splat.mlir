func.func @f(%x: i32) -> i32 {
  %a = vector.broadcast %x : i32 to vector<[4]xi32>
  %r = vector.reduction <maxsi>, %a : vector<[4]xi32> into i32
  return %r : i32
}
