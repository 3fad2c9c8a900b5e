// Equal views merge and dead ones go. Other offsets, attributes and unknown ops stay.
func.func @views(%m: memref<8xf32>, %x: f32) {
  %a = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %b = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  %other = memref.subview %m[0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
  %noted = memref.subview %m[0] [4] [1] {acme.note} : memref<8xf32> to memref<4xf32, strided<[1]>>
  %empty = tensor.empty() : tensor<4xf32>
  %dead = tensor.extract_slice %empty[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %first = memref.alloc() : memref<4xf32>
  %second = memref.alloc() : memref<4xf32>
  %unknown = "acme.pure"(%x) : (f32) -> f32
  "acme.use"(%a, %b, %other, %noted, %first, %second) : (memref<4xf32, strided<[1]>>, memref<4xf32, strided<[1]>>, memref<2xf32, strided<[1]>>, memref<4xf32, strided<[1]>>, memref<4xf32>, memref<4xf32>) -> ()
  return
}

// Floor and ceiling round as they say below 0. A product of symbols is not modelled, but merges.
func.func @maps(%i: index, %n: index) -> (index, index, index, index, index, index) {
  %c = arith.constant -7 : index
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%c)
  %ceiling = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%c)
  %mod = affine.apply affine_map<(d0) -> (d0 mod 4)>(%c)
  %inner = affine.apply affine_map<(d0)[s0] -> (s0 - d0 * 3)>(%i)[%c]
  %outer = affine.max affine_map<(d0) -> (-(d0 floordiv 4), 0, -2)>(%inner)
  %p = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%i, %n]
  %q = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%i, %n]
  %sum = arith.addi %p, %q : index
  %same = affine.apply affine_map<(d0, d1) -> (d0 + d1 - d0)>(%i, %n)
  return %floor, %ceiling, %mod, %outer, %sum, %same : index, index, index, index, index, index
}

// `undef` is neither a constant nor poison.
func.func @llvm() -> (vector<2xi32>, vector<2xi32>, i32) {
  %a = llvm.mlir.constant(1 : i32) : i32
  %b = "llvm.mlir.constant"() <{value = 2 : i32}> : () -> i32
  %other = llvm.mlir.undef : i32
  %poison = llvm.mlir.poison : vector<2xi32>
  %known = vector.from_elements %a, %b : vector<2xi32>
  %unknown = vector.broadcast %other : i32 to vector<2xi32>
  %lane = vector.extract %poison[0] : i32 from vector<2xi32>
  return %known, %unknown, %lane : vector<2xi32>, vector<2xi32>, i32
}

// The few ops of `arith` and `math` that are not modelled go too.
func.func @unmodelled(%x: f32, %scale: f8E8M0FNU, %small: f4E2M1FN) {
  %clamped = math.clampf %x to [%x, %x] : f32
  %sine, %cosine = math.sincos %x : f32
  %wide = arith.scaling_extf %small, %scale : f4E2M1FN, f8E8M0FNU to f32
  %narrow = arith.scaling_truncf %x, %scale : f32, f8E8M0FNU to f4E2M1FN
  return
}
