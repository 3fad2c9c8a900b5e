// RUN: %opt %s -p 'builtin.module(func.func(lanefold{unroll=2}))' | FileCheck %s
// RUN: %opt %s -p 'builtin.module(func.func(lanefold{unroll=1}))' | FileCheck %s --check-prefix=STAYS
// STAYS: @copies
// STAYS: scf.for

// Copies keep their attributes, regions and branches.
// CHECK-LABEL: @copies
// CHECK-NOT: scf.for
// CHECK: %[[X:.*]] = vector.extract %arg0[0]
// CHECK-NEXT: vector.mask %arg1 { vector.reduction <add>, %arg0, %[[X]]
// CHECK: "acme.region"
// CHECK-NEXT: %[[A:.*]] = "acme.first"(%[[X]])
// CHECK-NEXT: "acme.second"(%[[A]]) <{port = 7 : i64}> {note}
// CHECK: cf.cond_br %arg2, ^[[NEXT:bb[0-9]+]](%[[X]] : f32), ^[[NEXT]]
// CHECK-NEXT: ^[[NEXT]](
// CHECK: %[[Y:.*]] = vector.extract %arg0[1]
// CHECK-NEXT: vector.mask %arg1 { vector.reduction <add>, %arg0, %[[Y]]
// CHECK: "acme.second"
// CHECK: cf.cond_br %arg2, ^{{.*}}(%[[Y]] : f32)
func.func @copies(%v: vector<2xf32>, %m: vector<2xi1>, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %x = vector.extract %v[%i] : f32 from vector<2xf32>
    %sum = vector.mask %m { vector.reduction <add>, %v, %x : vector<2xf32> into f32 } : vector<2xi1> -> f32
    "acme.region"(%sum) ({
      %a = "acme.first"(%x) : (f32) -> f32
      %b = "acme.second"(%a) <{port = 7}> {note} : (f32) -> f32
    }) : (f32) -> ()
    scf.execute_region {
      cf.cond_br %c, ^next(%x : f32), ^next(%sum : f32)
    ^next(%y: f32):
      vector.print %y : f32
      scf.yield
    }
  }
  return
}

// CHECK-LABEL: @marked
// CHECK: scf.for
func.func @marked(%v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %x = vector.extract %v[%i] : f32 from vector<2xf32>
    vector.print %x : f32
  } {loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}
  return
}
