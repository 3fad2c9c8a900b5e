// RUN: %opt %s -p 'builtin.module(func.func(lanefold{target=llvm forbid=shuffle,vector.from_elements}))' \
// RUN:   | FileCheck %s --check-prefix=FORBID
// FORBID-COUNT-2: vector.insert

// RUN: %opt %s -p 'builtin.module(lanefold{stats})' -o /dev/null 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: remark: lanefold: ops 7 -> 4, moves 4 -> 1, budgets reached 0, recipe 1

// RUN: not %opt %s -p 'builtin.module(lanefold{target=z80})' 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: invalid value `z80` for `target`: the targets are generic, llvm

// A pipeline that is printed, as in a crash reproducer, means the same when it is read again.
// RUN: %opt %s -p 'builtin.module(lanefold{verify-each})' --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=DUMP
// DUMP: lanefold{{.*}} target=generic unroll=false verify-each={{(true)?}}}

func.func @swap(%v: vector<2xf32>) -> vector<2xf32> {
  %x = vector.extract %v[0] : f32 from vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  %a = vector.insert %y, %v[0] : f32 into vector<2xf32>
  %b = vector.insert %x, %a[1] : f32 into vector<2xf32>
  return %b : vector<2xf32>
}
