// A constant pitch may not be below a constant width.
func.func @pitch(%p: !llvm.ptr<1>, %n: i32) {
  %width = arith.constant 64 : i32
  %narrow = arith.subi %n, %n : i32
  %wide = arith.addi %width, %width : i32
  xevm.blockprefetch2d %p, %width, %n, %narrow, %n, %n <{elem_size_in_bits = 8 : i32, tile_width = 32 : i32, tile_height = 8 : i32, v_blocks = 1 : i32}> : (!llvm.ptr<1>, i32, i32, i32, i32, i32)
  xevm.blockprefetch2d %p, %width, %n, %wide, %n, %n <{elem_size_in_bits = 8 : i32, tile_width = 32 : i32, tile_height = 8 : i32, v_blocks = 1 : i32}> : (!llvm.ptr<1>, i32, i32, i32, i32, i32)
  return
}

// A product of floats may not have a constant shift other than 0.
func.func @shift(%t: tensor<4xf32>) -> tensor<4xf32> {
  %one = arith.constant dense<1> : tensor<1xi8>
  %shift = tensor.cast %one : tensor<1xi8> to tensor<1xi8>
  %r = tosa.mul %t, %t, %shift : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
