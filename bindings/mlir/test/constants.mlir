// What the command line asks of the printer must not change what the pass sees.
// RUN: %opt %s -p 'builtin.module(lanefold)' --mlir-elide-elementsattrs-if-larger=1 | FileCheck %s
// RUN: %opt %s -p 'builtin.module(lanefold)' --mlir-print-elementsattrs-with-hex-if-larger=1 | FileCheck %s

// CHECK-LABEL: @lanes
// CHECK-DAG: %[[A:.*]] = arith.constant 2 : i32
// CHECK-DAG: %[[B:.*]] = arith.constant 4 : i32
// CHECK: return %[[A]], %[[B]]
func.func @lanes() -> (i32, i32) {
  %a = arith.constant dense<[1, 2]> : vector<2xi32>
  %b = arith.constant dense<[3, 4]> : vector<2xi32>
  %x = vector.extract %a[1] : i32 from vector<2xi32>
  %y = vector.extract %b[1] : i32 from vector<2xi32>
  return %x, %y : i32, i32
}

// CHECK-LABEL: @unread
// CHECK-NEXT: %[[A:.*]] = arith.constant
// CHECK-NEXT: %[[B:.*]] = arith.constant
// CHECK-NEXT: %[[C:.*]] = arith.constant dense_resource<blob>
// CHECK-NEXT: return %[[A]], %[[B]], %[[A]], %[[C]]
func.func @unread() -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, vector<1xi32>) {
  %a = arith.constant dense<[1, 2]> : tensor<2xi32>
  %b = arith.constant dense<[3, 4]> : tensor<2xi32>
  %again = arith.constant dense<[1, 2]> : tensor<2xi32>
  %c = arith.constant dense_resource<blob> : vector<1xi32>
  %same = vector.shuffle %c, %c [0] : vector<1xi32>, vector<1xi32>
  return %a, %b, %again, %same : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, vector<1xi32>
}

{-# dialect_resources: { builtin: { blob: "0x0400000007000000" } } #-}
