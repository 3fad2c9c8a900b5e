// Two arguments may be the same memory, so the load stays.
func.func @arguments(%v: vector<4xf32>, %w: vector<4xf32>, %a: memref<4xf32>, %b: memref<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  vector.store %v, %a[%c0] : memref<4xf32>, vector<4xf32>
  vector.store %w, %b[%c0] : memref<4xf32>, vector<4xf32>
  %r = vector.load %a[%c0] : memref<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// New memory is no argument, but a view of it is that memory.
func.func @new(%v: vector<4xf32>, %w: vector<4xf32>, %x: f32, %a: memref<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %new = memref.alloca() : memref<4xf32>
  %view = memref.subview %new[1] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: 1>>
  vector.store %v, %new[%c0] : memref<4xf32>, vector<4xf32>
  vector.store %w, %a[%c0] : memref<4xf32>, vector<4xf32>
  %forwarded = vector.load %new[%c0] : memref<4xf32>, vector<4xf32>
  memref.store %x, %view[%c0] : memref<1xf32, strided<[1], offset: 1>>
  %loaded = vector.load %new[%c0] : memref<4xf32>, vector<4xf32>
  return %forwarded, %loaded : vector<4xf32>, vector<4xf32>
}

// The second store runs on into row 1.
func.func @overhang(%v: vector<4xf32>, %w: vector<4xf32>, %m: memref<2x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.store %v, %m[%c1, %c0] : memref<2x4xf32>, vector<4xf32>
  vector.store %w, %m[%c0, %c1] : memref<2x4xf32>, vector<4xf32>
  %r = vector.load %m[%c1, %c0] : memref<2x4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// A loop that only reads sees the store. One that writes does not, and the first store is read, so it stays.
func.func @loops(%x: f32, %m: memref<f32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[] : memref<f32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f32 {
    %forwarded = memref.load %m[] : memref<f32>
    %next = arith.addf %a, %forwarded : f32
    scf.yield %next : f32
  }
  scf.for %i = %c0 to %n step %c1 {
    %loaded = memref.load %m[] : memref<f32>
    %next = arith.negf %loaded : f32
    memref.store %next, %m[] : memref<f32>
  }
  return %sum : f32
}

// A side path may write, and so may an unknown op. Bits share their bytes.
func.func @others(%x: f32, %y: f32, %c: i1, %m: memref<f32>, %v: vector<4xi1>, %bits: memref<4xi1>) -> (f32, vector<4xi1>) {
  %c0 = arith.constant 0 : index
  memref.store %x, %m[] : memref<f32>
  cf.cond_br %c, ^side, ^join
^join:
  %r = memref.load %m[] : memref<f32>
  memref.store %x, %m[] : memref<f32>
  "acme.look"() : () -> ()
  memref.store %y, %m[] : memref<f32>
  vector.store %v, %bits[%c0] : memref<4xi1>, vector<4xi1>
  %w = vector.load %bits[%c0] : memref<4xi1>, vector<4xi1>
  return %r, %w : f32, vector<4xi1>
^side:
  memref.store %y, %m[] : memref<f32>
  cf.br ^join
}
