// RUN: %opt %s -p 'builtin.module(func.func(lanefold{target=avx2}))' | FileCheck %s

// CHECK-LABEL: @one_lane
// CHECK: %[[AT:.*]] = arith.addi
// CHECK: memref.load %{{.*}}[%[[AT]]] : memref<?xf32>
func.func @one_lane(%m: memref<?xf32>, %i: index) -> f32 {
  %v = vector.load %m[%i] : memref<?xf32>, vector<16xf32>
  %r = vector.extract %v[5] : f32 from vector<16xf32>
  return %r : f32
}

// CHECK-LABEL: @rows
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%{{.*}}], strides: [1] : memref<?x2xf64> to memref<?xf64>
// CHECK: memref.reinterpret_cast %arg1 to offset: [0], sizes: [4], strides: [1] : memref<2x2xf64> to memref<4xf64>
// CHECK: vector.store {{.*}} vector<4xf64>
func.func @rows(%from: memref<?x2xf64>, %to: memref<2x2xf64>, %i: index) {
  %c0 = arith.constant 0 : index
  %tile = vector.load %from[%i, %c0] : memref<?x2xf64>, vector<2x2xf64>
  vector.store %tile, %to[%c0, %c0] : memref<2x2xf64>, vector<2x2xf64>
  return
}
