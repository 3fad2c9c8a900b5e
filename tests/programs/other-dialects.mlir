// Syntax that lanefold does not model, around ops that it does.
#layout = affine_map<(d0, d1) -> (d0 * 8 + d1)>
#positive = affine_set<(d0) : (d0 - 1 >= 0)>
#here = loc("kernel.py":3:4)
!row = vector<4xf32>
module attributes {acme.version = 3 : i32, "acme.quoted key" = "a } and a // in a string"} {
  func.func private @declared(%unused: i32 {acme.hint}) -> !llvm.struct<(i32, ptr<1>)>
  func.func @f(%v: !row, %m: memref<8x8xf32, #layout>, %t: tensor<4xf32>, %c: i1) -> (f32, tensor<4xf32>) {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index loc(#here)
    %weights = arith.constant dense_resource<blob> : tensor<4xf32>
    %sum = linalg.map { arith.addf } ins(%t, %weights : tensor<4xf32>, tensor<4xf32>)
                                     outs(%t : tensor<4xf32>)
    affine.for %i = 0 to 8 {
      affine.if #positive(%i) {
        %lane = vector.extract %v[%c2] : f32 from !row
        affine.store %lane, %m[%i, symbol(%c2) + 1] : memref<8x8xf32, #layout>
      } else {
      }
    } {acme.parallel}
    scf.parallel (%i) = (%c0) to (%c2) step (%c2) { vector.print %i : index }
    %pair:2 = "acme.region"(%v) ({
    ^bb0(%x: !row):
      %same = vector.shuffle %x, %x [0, 1, 2, 3] : !row, !row
      "acme.yield"(%same) : (!row) -> ()
    }) {limit = array<i64: 1, 2>} : (!row) -> (f32, f32)
    cf.cond_br %c, ^late, ^exit(%pair#1 : f32)
  ^early:
    %twice = arith.addf %first, %first : f32
    cf.br ^exit(%twice : f32)
  ^late:
    %first = vector.extract %v[%c0] : f32 from vector<4 x f32>
    cf.br ^early
  ^exit(%result: f32):
    return %result, %sum : f32, tensor<4xf32>
  }
}
{-#
  dialect_resources: { builtin: { blob: "0x040000000000803F000000400000404000008040" } }
#-}
