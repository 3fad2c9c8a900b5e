// Affine subscripts tell operands apart by their names, in each pair of brackets.
func.func private @two() -> (index, index)
func.func @one_result_twice(%m: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %p:2 = call @two() : () -> (index, index)
  %a = arith.addi %p#1, %c0 : index
  %r = affine.load %m[%p#1, %a] : memref<?x?xf32>
  return %r : f32
}
func.func @numbered_single_result(%m: memref<?x?xf32>, %x: i32) -> f32 {
  %p = arith.index_cast %x : i32 to index
  %a = arith.index_cast %x : i32 to index
  %r = affine.load %m[%a, %p#0] : memref<?x?xf32>
  return %r : f32
}
func.func @new_results(%m: memref<?x?xf32>, %v: vector<2xindex>) -> (f32, index, index) {
  %p:2 = vector.to_elements %v : vector<2xindex>
  %a = vector.extract %v[0] : index from vector<2xindex>
  %b = vector.extract %v[1] : index from vector<2xindex>
  %r = affine.load %m[%b, %a] : memref<?x?xf32>
  return %r, %p#0, %p#1 : f32, index, index
}
// MLIR reads the second subscript as %p#1 too.
func.func @bare_name_after_a_numbered_one(%m: memref<?x?xf32>, %a: index, %b: index) -> f32 {
  %v = vector.from_elements %a, %b : vector<2xindex>
  %p:2 = vector.to_elements %v : vector<2xindex>
  %r = affine.load %m[%p#1, %p] : memref<?x?xf32>
  return %r : f32
}
func.func @list_of_operands(%a: index, %b: index) -> index {
  %v = vector.from_elements %a, %b : vector<2xindex>
  %p:2 = vector.to_elements %v : vector<2xindex>
  %r = affine.linearize_index [%p#1, %p#0] by (4, 8) : index
  return %r : index
}
func.func @other_brackets_and_ops(%m: memref<?xf32>, %t: memref<1xi32>, %n: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %p:2 = call @two() : () -> (index, index)
  %a = arith.addi %p#1, %c0 : index
  affine.dma_start %m[%p#0], %m[%a], %t[0], %a : memref<?xf32>, memref<?xf32>, memref<1xi32>
  %r = memref.load %n[%p#0, %a] : memref<?x?xf32>
  return %r : f32
}
func.func @bounds(%x: i32, %m: memref<?xf32>, %v: f32) {
  %a = arith.index_cast %x : i32 to index
  %b = arith.index_cast %x : i32 to index
  affine.parallel (%i) = (0) to (%a + %a * symbol(%b)) {
    affine.store %v, %m[%a + %i floordiv symbol(%b)] : memref<?xf32>
  }
  return
}
