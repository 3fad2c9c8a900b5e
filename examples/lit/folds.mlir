// RUN: lanefold %s -canonicalize -cse -split-input-file | FileCheck %s
// RUN: lanefold %s -pass-pipeline='builtin.module(func.func(canonicalize,cse))' -split-input-file | FileCheck %s

// CHECK-LABEL: func.func @shuffle_of_shuffle
//  CHECK-SAME:   (%[[V:.*]]: vector<4xf32>)
//  CHECK-NEXT:   %[[R:.*]] = vector.shuffle %[[V]], %[[V]] [2, 0]
//  CHECK-NEXT:   return %[[R]]
func.func @shuffle_of_shuffle(%v: vector<4xf32>) -> vector<2xf32> {
  %reversed = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %odd = vector.shuffle %reversed, %reversed [1, 3] : vector<4xf32>, vector<4xf32>
  return %odd : vector<2xf32>
}

// -----

// CHECK-LABEL: func.func @index_out_of_range
//  CHECK-NEXT:   %[[R:.*]] = ub.poison : f32
//  CHECK-NEXT:   return %[[R]]
func.func @index_out_of_range(%v: vector<4xf32>) -> f32 {
  %at = arith.constant -2 : index
  %lane = vector.extract %v[%at] : f32 from vector<4xf32>
  return %lane : f32
}
