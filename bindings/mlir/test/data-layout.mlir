// A pass on a function sees the layout of the modules around it.
// RUN: %opt %s -p 'builtin.module(lanefold)' --split-input-file | FileCheck %s
// RUN: %opt %s -p 'builtin.module(func.func(lanefold))' --split-input-file | FileCheck %s

// CHECK-LABEL: @little
// CHECK-NEXT: arith.constant dense<513>
func.func @little() -> vector<1xi16> {
  %bytes = arith.constant dense<[1, 2]> : vector<2xi8>
  %r = vector.bitcast %bytes : vector<2xi8> to vector<1xi16>
  return %r : vector<1xi16>
}

// -----

// CHECK-LABEL: @big
// CHECK-NOT: 513
// CHECK: return
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  func.func @big() -> vector<1xi16> {
    %bytes = arith.constant dense<[1, 2]> : vector<2xi8>
    %r = vector.bitcast %bytes : vector<2xi8> to vector<1xi16>
    return %r : vector<1xi16>
  }
}
