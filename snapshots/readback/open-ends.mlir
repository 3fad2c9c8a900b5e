// Only an op whose parser would go on into its new neighbour is parted from it.
func.func @f(%v: vector<4xf32>, %s: f32) -> f32 {
  vector.print
  vector.vscale
  %a = arith.addf %s, %s : f32
  %token = nvgpu.device_async_create_group
  vector.vscale
  %b = arith.mulf %a, %s : f32
  nvvm.barrier
  %dead = vector.vscale
  "x.use"(%b) : (f32) -> ()
  vector.print str "closed"
  vector.vscale
  %c = arith.subf %b, %s : f32
  gpu.barrier
  vector.vscale
  %d = arith.divf %c, %s : f32
  return %d : f32
}
