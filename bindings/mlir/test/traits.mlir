// MLIR says which ops are pure, and which regions are isolated.
// RUN: %opt %s -p 'builtin.module(lanefold)' --split-input-file | FileCheck %s

// CHECK-LABEL: @pure
// CHECK-NEXT: %[[N:.*]] = index.add
// CHECK-NEXT: %[[V:.*]] = vector.broadcast %[[N]]
// CHECK-NEXT: index.add {{.*}} {acme.note}
// CHECK-NEXT: gpu.alloc
// CHECK-NEXT: "acme.unknown"
// CHECK-NEXT: return %[[V]], %[[V]]
func.func @pure(%i: index, %v: vector<2xindex>) -> (vector<2xindex>, vector<2xindex>, index) {
  %a = index.add %i, %i
  %x = vector.broadcast %a : index to vector<2xindex>
  %also_i = vector.insert %i, %v[0] : index into vector<2xindex>
  %j = vector.extract %also_i[0] : index from vector<2xindex>
  %b = index.add %i, %j
  %y = vector.broadcast %b : index to vector<2xindex>
  %lane = vector.extract %v[1] : index from vector<2xindex>
  %dead = index.mul %lane, %lane
  %not_in_our_table = gpu.thread_id x
  %noted = index.add %i, %i {acme.note}
  %effect = gpu.alloc () : memref<f32>
  %unknown = "acme.unknown"() : () -> f32
  return %x, %y, %noted : vector<2xindex>, vector<2xindex>, index
}

// -----

// CHECK: %[[OUTER:.*]] = arith.constant 1
%outer = arith.constant 1 : i32
"acme.use"(%outer) : (i32) -> ()
// CHECK: llvm.func @isolated
// CHECK-NEXT: arith.constant 1
llvm.func @isolated() -> i32 {
  %inner = arith.constant 1 : i32
  llvm.return %inner : i32
}
// CHECK: "acme.perhaps_isolated"
// CHECK-NEXT: arith.constant 1
"acme.perhaps_isolated"() ({
  %inner = arith.constant 1 : i32
  "acme.use"(%inner) : (i32) -> ()
}) : () -> ()
// CHECK: async.execute
// CHECK-NEXT: "acme.use"(%[[OUTER]])
%token = async.execute {
  %inner = arith.constant 1 : i32
  "acme.use"(%inner) : (i32) -> ()
  async.yield
}
