// Once its load is forwarded, the buffer is only written.
func.func @goes(%v: vector<8xf32>, %x: f32, %i: index) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %scratch = memref.alloc() : memref<8xf32>
  memref.store %x, %scratch[%i] : memref<8xf32>
  vector.store %v, %scratch[%c0] : memref<8xf32>, vector<8xf32>
  %r = vector.load %scratch[%c0] : memref<8xf32>, vector<8xf32>
  memref.dealloc %scratch : memref<8xf32>
  return %r : vector<8xf32>
}

func.func @is_read(%v: vector<8xf32>, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %scratch = memref.alloca() : memref<8xf32>
  vector.store %v, %scratch[%c0] : memref<8xf32>, vector<8xf32>
  %r = memref.load %scratch[%i] : memref<8xf32>
  return %r : f32
}

func.func @escapes(%x: f32, %out: memref<memref<f32>>) {
  %cell = memref.alloc() : memref<f32>
  memref.store %x, %cell[] : memref<f32>
  memref.store %cell, %out[] : memref<memref<f32>>
  return
}
