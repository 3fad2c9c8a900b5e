// RUN: %opt %s -p 'builtin.module(lanefold)' | FileCheck %s
// RUN: %opt %s -p 'builtin.module(any(lanefold))' | FileCheck %s
// RUN: %opt %s --emit-bytecode | %opt -p 'builtin.module(lanefold)' --emit-bytecode | %opt | FileCheck %s
// RUN: %opt %s -p 'builtin.module(lanefold)' --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix=LOC

// CHECK-LABEL: @swap
// CHECK-NEXT: %[[R:.*]] = vector.shuffle %arg0, %arg0 [1, 0]
// CHECK-NEXT: return %[[R]]
// LOC: vector.shuffle {{.*}} loc("last")
func.func @swap(%v: vector<2xf32>) -> vector<2xf32> {
  %x = vector.extract %v[0] : f32 from vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  %a = vector.insert %y, %v[0] : f32 into vector<2xf32>
  %b = vector.insert %x, %a[1] : f32 into vector<2xf32> loc("last")
  return %b : vector<2xf32>
}

// CHECK-LABEL: @annotated
// CHECK-NEXT: vector.extract %arg0[1] {acme.note = #distinct} : f32
func.func @annotated(%v: vector<2xf32>) -> f32 {
  %at = arith.constant 1 : index
  %x = vector.extract %v[%at] {acme.note = distinct[0]<"kept">} : f32 from vector<2xf32>
  return %x : f32
}

// CHECK-LABEL: @masked_operand
// CHECK-NEXT: vector.mask %arg0 { vector.reduction <add>, %arg1 :
func.func @masked_operand(%m: vector<2xi1>, %v: vector<2xf32>) -> f32 {
  %same = vector.shuffle %v, %v [0, 1] : vector<2xf32>, vector<2xf32>
  %r = vector.mask %m { vector.reduction <add>, %same : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}

// CHECK-LABEL: @defined_in_a_later_block
// CHECK: ^bb1:
// CHECK-NEXT: return %[[X:.*]] : f32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[X]] = vector.extract %arg0[1]
func.func @defined_in_a_later_block(%v: vector<2xf32>) -> f32 {
  cf.br ^define
^use:
  return %x : f32
^define:
  %s = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
  %x = vector.extract %s[0] : f32 from vector<2xf32>
  cf.br ^use
}

// CHECK-LABEL: @graph
// CHECK: "acme.first"(%[[X:[0-9]+]])
// CHECK-NEXT: %[[X]] = vector.extract %arg0[1]
func.func @graph(%v: vector<2xf32>) {
  "acme.graph"() ({
    "acme.first"(%x) : (f32) -> ()
    %s = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
    %x = vector.extract %s[0] : f32 from vector<2xf32>
  }) : () -> ()
  return
}

// CHECK-LABEL: llvm.func @other_function
// CHECK-NEXT: llvm.return %arg0
llvm.func @other_function(%x: f32) -> f32 {
  %v = vector.broadcast %x : f32 to vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  llvm.return %y : f32
}

// A step of 0 is valid only while it is no constant.
// CHECK-LABEL: @demand
// CHECK: %[[STEP:.*]] = arith.subi
// CHECK: step (%[[STEP]])
func.func @demand(%n: index) {
  %step = arith.subi %n, %n : index
  scf.parallel (%i) = (%n) to (%n) step (%step) {
    "acme.use"(%i) : (index) -> ()
  }
  return
}
