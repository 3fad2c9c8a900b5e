// Each modelled op, spelled as lanefold prints it. Every value that an op takes is an argument.
func.func @constants() {
  %a = arith.constant -3 : i7
  %b = arith.constant true
  %c = arith.constant -9223372036854775808 : index
  %d = arith.constant -170141183460469231731687303715884105728 : i128
  %e = arith.constant dense<[[1, -2], [3, 4]]> : vector<2x2xi8>
  %f = arith.constant dense<[1.000000e-01, 3.14159274, 9.999940e-41, 0x4CEB79A3, 0x7FC00001, -0.000000e+00]> : vector<6xf32>
  %g = arith.constant dense<1.500000e+00> : vector<[4]xbf16>
  %h = arith.constant 0x7C00 : f16
  %i = arith.constant 0x7FFF8000000000000000000000000001 : f128
  %j = arith.constant dense<[true, false, true]> : vector<3xi1>
  %k = arith.constant dense<1.0> : vector<2xf4E2M1FN>
  %l = arith.constant dense_resource<weights> : vector<5xf32>
  %m = arith.constant dense<7> : vector<i32>
  %n = ub.poison : vector<2x[4]xi8>
  %o = vector.step : vector<[4]xindex>
  %p = vector.vscale
  return
}
func.func @moves(%s: f32, %i: index, %z: vector<f32>, %v: vector<4xf32>, %m: vector<2x4xf32>, %w: vector<[4]xf32>, %n: vector<2x[4]xf32>) {
  %a = vector.extract %m[1, %i] : f32 from vector<2x4xf32>
  %b = vector.extract %n[-1] : vector<[4]xf32> from vector<2x[4]xf32>
  %c = vector.extract %z[] : f32 from vector<f32>
  %d = vector.insert %v, %m [1] : vector<4xf32> into vector<2x4xf32>
  %e = vector.insert %s, %n [%i, 3] {acme.note = "kept"} : f32 into vector<2x[4]xf32>
  %f = vector.shuffle %v, %v [7, -1, 0] : vector<4xf32>, vector<4xf32>
  %g = vector.shuffle %m, %m [3, 0] : vector<2x4xf32>, vector<2x4xf32>
  %h = vector.broadcast %v : vector<4xf32> to vector<3x4xf32>
  %j = vector.broadcast %s : f32 to vector<[4]xf32>
  %k = vector.shape_cast %m : vector<2x4xf32> to vector<8xf32>
  %l = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %o = vector.extract_strided_slice %m {offsets = [1, 2], sizes = [1, 2], strides = [1, 1]} : vector<2x4xf32> to vector<1x2xf32>
  %p = vector.extract_strided_slice %n {offsets = [1], sizes = [1], strides = [1]} : vector<2x[4]xf32> to vector<1x[4]xf32>
  %q = vector.insert_strided_slice %v, %m {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  %r = vector.from_elements %s, %s : vector<2x1xf32>
  %t:4 = vector.to_elements %v : vector<4xf32>
  %u = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %even, %odd = vector.deinterleave %n : vector<2x[4]xf32> -> vector<2x[2]xf32>
  %x = vector.bitcast %m : vector<2x4xf32> to vector<2x2xi64>
  %y = vector.scalable.extract %w[4] : vector<2xf32> from vector<[4]xf32>
  %ya = vector.scalable.insert %v, %w[0] : vector<4xf32> into vector<[4]xf32>
  return
}
func.func @lanewise(%c: i1, %k: vector<4xi1>, %i: i32, %n: vector<4xi32>, %s: f32, %v: vector<4xf32>) {
  %a = arith.addi %i, %i overflow<nsw, nuw> : i32
  %b = arith.divsi %n, %n exact : vector<4xi32>
  %d = arith.mulf %v, %v fastmath<nnan,contract> : vector<4xf32>
  %e = math.sqrt %s fastmath<fast> : f32
  %f = vector.fma %v, %v, %v : vector<4xf32>
  %g = arith.cmpi ule, %n, %n : vector<4xi32>
  %h = arith.cmpf uno, %s, %s : f32
  %j = math.isnan %v {fastmath = #arith.fastmath<ninf>} : vector<4xf32>
  %l = math.fpowi %v, %n : vector<4xf32>, vector<4xi32>
  %m = arith.select %c, %v, %v : vector<4xf32>
  %o = arith.select %k, %v, %v : vector<4xi1>, vector<4xf32>
  %p = arith.extui %n : vector<4xi32> to vector<4xi64>
  %q = arith.trunci %i overflow<nuw> : i32 to i8
  %r = arith.truncf %v downward : vector<4xf32> to vector<4xf16>
  %t = arith.extf %s : f32 to f64
  %u = arith.sitofp %n : vector<4xi32> to vector<4xf32>
  %w = arith.fptoui %s : f32 to i8
  %x = arith.index_cast %n : vector<4xi32> to vector<4xindex>
  %y = arith.bitcast %s : f32 to i32
  %z = math.ctpop %i : i32
  return
}
func.func @reductions(%s: f32, %v: vector<4xf32>, %w: vector<2xf32>, %m: vector<2x4xf32>, %n: vector<4xi32>) {
  %a = vector.reduction <maxsi>, %n : vector<4xi32> into i32
  %b = vector.reduction <add>, %v, %s fastmath<reassoc> : vector<4xf32> into f32
  %c = vector.multi_reduction <mul>, %m, %w [1] : vector<2x4xf32> to vector<2xf32>
  %d = vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  %e = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxnumf>} %v, %v, %s {acme.note} : vector<4xf32>, vector<4xf32> into f32
  %f = vector.outerproduct %w, %v : vector<2xf32>, vector<4xf32>
  %g = vector.outerproduct %v, %s, %v {kind = #vector.kind<minimumf>} : vector<4xf32>, f32
  return
}
func.func @masks(%i: index, %k: vector<4xi1>, %l: vector<2x4xi1>, %s: f32, %v: vector<4xf32>, %w: vector<2xf32>, %m: vector<2x4xf32>, %b: memref<?xf32>) {
  %a = vector.create_mask %i, %i : vector<2x[4]xi1>
  %c = vector.constant_mask [1, 4] : vector<2x[4]xi1>
  %d = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %e = vector.mask %l { vector.multi_reduction <add>, %m, %w [1] : vector<2x4xf32> to vector<2xf32> } : vector<2x4xi1> -> vector<2xf32>
  %f = vector.mask %l { vector.outerproduct %w, %v : vector<2xf32>, vector<4xf32> } {acme.note} : vector<2x4xi1> -> vector<2x4xf32>
  %j = vector.mask %k { vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %v, %v, %s : vector<4xf32>, vector<4xf32> into f32 } : vector<4xi1> -> f32
  %g = vector.mask %k, %v { vector.transfer_read %b[%i], %s : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %v, %b[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %h = vector.mask %k, %v { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.yield } : vector<4xi1>
  return
}
func.func @memory(%i: index, %k: vector<4xi1>, %l: vector<4x2xi1>, %n: vector<4xi32>, %s: f32, %v: vector<4xf32>, %m: vector<2x4xf32>, %b: memref<8x?xf32>, %t: tensor<8x?xf32>, %p: memref<8xf32, strided<[1], offset: ?>, 3>, %q: memref<8xvector<4xf32>>) {
  %a = vector.load %b[%i, %i] {alignment = 16 : i64, nontemporal = true} : memref<8x?xf32>, vector<4xf32>
  vector.store %v, %p[%i] : memref<8xf32, strided<[1], offset: ?>, 3>, vector<4xf32>
  %c = vector.maskedload %b[%i, %i], %k, %v : memref<8x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %b[%i, %i], %k, %v {alignment = 4 : i64} : memref<8x?xf32>, vector<4xi1>, vector<4xf32>
  %d = vector.expandload %b[%i, %i], %k, %v : memref<8x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %b[%i, %i], %k, %v : memref<8x?xf32>, vector<4xi1>, vector<4xf32>
  %e = vector.gather %t[%i, %i] [%n], %k, %v : tensor<8x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %b[%i, %i] [%n], %k, %v : memref<8x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %f = vector.scatter %t[%i, %i] [%n], %k, %v : tensor<8x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8x?xf32>
  %g = vector.transfer_read %b[%i, %i], %s, %l {in_bounds = [true, false], permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : memref<8x?xf32>, vector<2x4xf32>
  %h = vector.transfer_read %t[%i, %i], %s {permutation_map = affine_map<(d0, d1) -> (0, d1)>} : tensor<8x?xf32>, vector<2x4xf32>
  %j = vector.transfer_read %q[%i], %v : memref<8xvector<4xf32>>, vector<2x4xf32>
  %o = vector.transfer_write %m, %t[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, tensor<8x?xf32>
  vector.transfer_write %v, %b[%i, %i], %k : vector<4xf32>, memref<8x?xf32>
  %r = memref.cast %b : memref<8x?xf32> to memref<?x4xf32>
  %u = tensor.cast %t : tensor<8x?xf32> to tensor<?x?xf32>
  %size = memref.dim %b, %i : memref<8x?xf32>
  %least = affine.min affine_map<(d0, d1) -> (d0 * 4 + d1, d1 floordiv 2)>(%i, %size)
  return
}
