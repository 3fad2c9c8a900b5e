// flags: --target avx2

// Shuffles fold in a region of which nothing is known, but its accesses stay where they are.
"acme.kernel"() ({
^entry(%v: vector<8xf32>, %m: memref<?xf32>, %i: index):
  %a = vector.shuffle %v, %v [1, 0, 3, 2, 5, 4, 7, 6] : vector<8xf32>, vector<8xf32>
  %b = vector.shuffle %a, %a [2, 3, 0, 1, 6, 7, 4, 5] : vector<8xf32>, vector<8xf32>
  %all = vector.load %m[%i] : memref<?xf32>, vector<8xf32>
  %one = vector.extract %all[5] : f32 from vector<8xf32>
  "acme.use"(%b, %one) : (vector<8xf32>, f32) -> ()
}) : () -> ()
