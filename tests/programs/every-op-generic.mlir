// every-op.mlir, as `mlir-opt --mlir-print-op-generic --mlir-print-local-scope` prints it.
"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "constants"}> ({
    %74 = "arith.constant"() <{value = -3 : i7}> : () -> i7
    %75 = "arith.constant"() <{value = true}> : () -> i1
    %76 = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
    %77 = "arith.constant"() <{value = -170141183460469231731687303715884105728 : i128}> : () -> i128
    %78 = "arith.constant"() <{value = dense<[[1, -2], [3, 4]]> : vector<2x2xi8>}> : () -> vector<2x2xi8>
    %79 = "arith.constant"() <{value = dense<[1.000000e-01, 3.14159274, 9.999940e-41, 0x4CEB79A3, 0x7FC00001, -0.000000e+00]> : vector<6xf32>}> : () -> vector<6xf32>
    %80 = "arith.constant"() <{value = dense<1.500000e+00> : vector<[4]xbf16>}> : () -> vector<[4]xbf16>
    %81 = "arith.constant"() <{value = 0x7C00 : f16}> : () -> f16
    %82 = "arith.constant"() <{value = 0x7FFF8000000000000000000000000001 : f128}> : () -> f128
    %83 = "arith.constant"() <{value = dense<[true, false, true]> : vector<3xi1>}> : () -> vector<3xi1>
    %84 = "arith.constant"() <{value = dense<1.000000e+00> : vector<2xf4E2M1FN>}> : () -> vector<2xf4E2M1FN>
    %85 = "arith.constant"() <{value = dense_resource<weights> : vector<5xf32>}> : () -> vector<5xf32>
    %86 = "arith.constant"() <{value = dense<7> : vector<i32>}> : () -> vector<i32>
    %87 = "ub.poison"() <{value = #ub.poison}> : () -> vector<2x[4]xi8>
    %88 = "vector.step"() : () -> vector<[4]xindex>
    %89 = "vector.vscale"() : () -> index
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, index, vector<f32>, vector<4xf32>, vector<2x4xf32>, vector<[4]xf32>, vector<2x[4]xf32>) -> (), sym_name = "moves"}> ({
  ^bb0(%arg30: f32, %arg31: index, %arg32: vector<f32>, %arg33: vector<4xf32>, %arg34: vector<2x4xf32>, %arg35: vector<[4]xf32>, %arg36: vector<2x[4]xf32>):
    %53 = "vector.extract"(%arg34, %arg31) <{static_position = array<i64: 1, -9223372036854775808>}> : (vector<2x4xf32>, index) -> f32
    %54 = "vector.extract"(%arg36) <{static_position = array<i64: -1>}> : (vector<2x[4]xf32>) -> vector<[4]xf32>
    %55 = "vector.extract"(%arg32) <{static_position = array<i64>}> : (vector<f32>) -> f32
    %56 = "vector.insert"(%arg33, %arg34) <{static_position = array<i64: 1>}> : (vector<4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %57 = "vector.insert"(%arg30, %arg36, %arg31) <{static_position = array<i64: -9223372036854775808, 3>}> {acme.note = "kept"} : (f32, vector<2x[4]xf32>, index) -> vector<2x[4]xf32>
    %58 = "vector.shuffle"(%arg33, %arg33) <{mask = array<i64: 7, -1, 0>}> : (vector<4xf32>, vector<4xf32>) -> vector<3xf32>
    %59 = "vector.shuffle"(%arg34, %arg34) <{mask = array<i64: 3, 0>}> : (vector<2x4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %60 = "vector.broadcast"(%arg33) : (vector<4xf32>) -> vector<3x4xf32>
    %61 = "vector.broadcast"(%arg30) : (f32) -> vector<[4]xf32>
    %62 = "vector.shape_cast"(%arg34) : (vector<2x4xf32>) -> vector<8xf32>
    %63 = "vector.transpose"(%arg34) <{permutation = array<i64: 1, 0>}> : (vector<2x4xf32>) -> vector<4x2xf32>
    %64 = "vector.extract_strided_slice"(%arg34) <{offsets = [1, 2], sizes = [1, 2], strides = [1, 1]}> : (vector<2x4xf32>) -> vector<1x2xf32>
    %65 = "vector.extract_strided_slice"(%arg36) <{offsets = [1], sizes = [1], strides = [1]}> : (vector<2x[4]xf32>) -> vector<1x[4]xf32>
    %66 = "vector.insert_strided_slice"(%arg33, %arg34) <{offsets = [1, 0], strides = [1]}> : (vector<4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %67 = "vector.from_elements"(%arg30, %arg30) : (f32, f32) -> vector<2x1xf32>
    %68:4 = "vector.to_elements"(%arg33) : (vector<4xf32>) -> (f32, f32, f32, f32)
    %69 = "vector.interleave"(%arg33, %arg33) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
    %70:2 = "vector.deinterleave"(%arg36) : (vector<2x[4]xf32>) -> (vector<2x[2]xf32>, vector<2x[2]xf32>)
    %71 = "vector.bitcast"(%arg34) : (vector<2x4xf32>) -> vector<2x2xi64>
    %72 = "vector.scalable.extract"(%arg35) <{pos = 4 : i64}> : (vector<[4]xf32>) -> vector<2xf32>
    %73 = "vector.scalable.insert"(%arg33, %arg35) <{pos = 0 : i64}> : (vector<4xf32>, vector<[4]xf32>) -> vector<[4]xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i1, vector<4xi1>, i32, vector<4xi32>, f32, vector<4xf32>) -> (), sym_name = "lanewise"}> ({
  ^bb0(%arg24: i1, %arg25: vector<4xi1>, %arg26: i32, %arg27: vector<4xi32>, %arg28: f32, %arg29: vector<4xf32>):
    %33 = "arith.addi"(%arg26, %arg26) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i32, i32) -> i32
    %34 = "arith.divsi"(%arg27, %arg27) <{isExact}> : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %35 = "arith.mulf"(%arg29, %arg29) <{fastmath = #arith.fastmath<nnan,contract>}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %36 = "math.sqrt"(%arg28) <{fastmath = #arith.fastmath<fast>}> : (f32) -> f32
    %37 = "vector.fma"(%arg29, %arg29, %arg29) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %38 = "arith.cmpi"(%arg27, %arg27) <{predicate = 7 : i64}> : (vector<4xi32>, vector<4xi32>) -> vector<4xi1>
    %39 = "arith.cmpf"(%arg28, %arg28) <{fastmath = #arith.fastmath<none>, predicate = 14 : i64}> : (f32, f32) -> i1
    %40 = "math.isnan"(%arg29) <{fastmath = #arith.fastmath<ninf>}> : (vector<4xf32>) -> vector<4xi1>
    %41 = "math.fpowi"(%arg29, %arg27) <{fastmath = #arith.fastmath<none>}> : (vector<4xf32>, vector<4xi32>) -> vector<4xf32>
    %42 = "arith.select"(%arg24, %arg29, %arg29) : (i1, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %43 = "arith.select"(%arg25, %arg29, %arg29) : (vector<4xi1>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %44 = "arith.extui"(%arg27) : (vector<4xi32>) -> vector<4xi64>
    %45 = "arith.trunci"(%arg26) <{overflowFlags = #arith.overflow<nuw>}> : (i32) -> i8
    %46 = "arith.truncf"(%arg29) <{roundingmode = 1 : i32}> : (vector<4xf32>) -> vector<4xf16>
    %47 = "arith.extf"(%arg28) : (f32) -> f64
    %48 = "arith.sitofp"(%arg27) : (vector<4xi32>) -> vector<4xf32>
    %49 = "arith.fptoui"(%arg28) : (f32) -> i8
    %50 = "arith.index_cast"(%arg27) : (vector<4xi32>) -> vector<4xindex>
    %51 = "arith.bitcast"(%arg28) : (f32) -> i32
    %52 = "math.ctpop"(%arg26) : (i32) -> i32
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, vector<4xf32>, vector<2xf32>, vector<2x4xf32>, vector<4xi32>) -> (), sym_name = "reductions"}> ({
  ^bb0(%arg19: f32, %arg20: vector<4xf32>, %arg21: vector<2xf32>, %arg22: vector<2x4xf32>, %arg23: vector<4xi32>):
    %26 = "vector.reduction"(%arg23) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<maxsi>}> : (vector<4xi32>) -> i32
    %27 = "vector.reduction"(%arg20, %arg19) <{fastmath = #arith.fastmath<reassoc>, kind = #vector.kind<add>}> : (vector<4xf32>, f32) -> f32
    %28 = "vector.multi_reduction"(%arg22, %arg21) <{kind = #vector.kind<mul>, reduction_dims = array<i64: 1>}> : (vector<2x4xf32>, vector<2xf32>) -> vector<2xf32>
    %29 = "vector.contract"(%arg22, %arg20, %arg21) <{indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#vector.iterator_type<parallel>, #vector.iterator_type<reduction>], kind = #vector.kind<add>}> : (vector<2x4xf32>, vector<4xf32>, vector<2xf32>) -> vector<2xf32>
    %30 = "vector.contract"(%arg20, %arg20, %arg19) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = [#vector.iterator_type<reduction>], kind = #vector.kind<maxnumf>}> {acme.note} : (vector<4xf32>, vector<4xf32>, f32) -> f32
    %31 = "vector.outerproduct"(%arg21, %arg20) <{kind = #vector.kind<add>}> : (vector<2xf32>, vector<4xf32>) -> vector<2x4xf32>
    %32 = "vector.outerproduct"(%arg20, %arg19, %arg20) <{kind = #vector.kind<minimumf>}> : (vector<4xf32>, f32, vector<4xf32>) -> vector<4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index, vector<4xi1>, vector<2x4xi1>, f32, vector<4xf32>, vector<2xf32>, vector<2x4xf32>, memref<?xf32>) -> (), sym_name = "masks"}> ({
  ^bb0(%arg11: index, %arg12: vector<4xi1>, %arg13: vector<2x4xi1>, %arg14: f32, %arg15: vector<4xf32>, %arg16: vector<2xf32>, %arg17: vector<2x4xf32>, %arg18: memref<?xf32>):
    %13 = "vector.create_mask"(%arg11, %arg11) : (index, index) -> vector<2x[4]xi1>
    %14 = "vector.constant_mask"() <{mask_dim_sizes = array<i64: 1, 4>}> : () -> vector<2x[4]xi1>
    %15 = "vector.mask"(%arg12) ({
      %25 = "vector.reduction"(%arg15) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<add>}> : (vector<4xf32>) -> f32
      "vector.yield"(%25) : (f32) -> ()
    }) : (vector<4xi1>) -> f32
    %16 = "vector.mask"(%arg13) ({
      %24 = "vector.multi_reduction"(%arg17, %arg16) <{kind = #vector.kind<add>, reduction_dims = array<i64: 1>}> : (vector<2x4xf32>, vector<2xf32>) -> vector<2xf32>
      "vector.yield"(%24) : (vector<2xf32>) -> ()
    }) : (vector<2x4xi1>) -> vector<2xf32>
    %17 = "vector.mask"(%arg13) ({
      %23 = "vector.outerproduct"(%arg16, %arg15) <{kind = #vector.kind<add>}> : (vector<2xf32>, vector<4xf32>) -> vector<2x4xf32>
      "vector.yield"(%23) : (vector<2x4xf32>) -> ()
    }) {acme.note} : (vector<2x4xi1>) -> vector<2x4xf32>
    %18 = "vector.mask"(%arg12) ({
      %22 = "vector.contract"(%arg15, %arg15, %arg14) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = [#vector.iterator_type<reduction>], kind = #vector.kind<add>}> : (vector<4xf32>, vector<4xf32>, f32) -> f32
      "vector.yield"(%22) : (f32) -> ()
    }) : (vector<4xi1>) -> f32
    %19 = "vector.mask"(%arg12, %arg15) ({
      %21 = "vector.transfer_read"(%arg18, %arg11, %arg14) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (memref<?xf32>, index, f32) -> vector<4xf32>
      "vector.yield"(%21) : (vector<4xf32>) -> ()
    }) : (vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.mask"(%arg12) ({
      "vector.transfer_write"(%arg15, %arg18, %arg11) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (vector<4xf32>, memref<?xf32>, index) -> ()
      "vector.yield"() : () -> ()
    }) : (vector<4xi1>) -> ()
    %20 = "vector.mask"(%arg12, %arg15) ({
      "vector.yield"(%arg15) : (vector<4xf32>) -> ()
    }) : (vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.mask"(%arg12) ({
      "vector.yield"() : () -> ()
    }) : (vector<4xi1>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index, vector<4xi1>, vector<4x2xi1>, vector<4xi32>, f32, vector<4xf32>, vector<2x4xf32>, memref<8x?xf32>, tensor<8x?xf32>, memref<8xf32, strided<[1], offset: ?>, 3>, memref<8xvector<4xf32>>) -> (), sym_name = "memory"}> ({
  ^bb0(%arg0: index, %arg1: vector<4xi1>, %arg2: vector<4x2xi1>, %arg3: vector<4xi32>, %arg4: f32, %arg5: vector<4xf32>, %arg6: vector<2x4xf32>, %arg7: memref<8x?xf32>, %arg8: tensor<8x?xf32>, %arg9: memref<8xf32, strided<[1], offset: ?>, 3>, %arg10: memref<8xvector<4xf32>>):
    %0 = "vector.load"(%arg7, %arg0, %arg0) <{alignment = 16 : i64, nontemporal = true}> : (memref<8x?xf32>, index, index) -> vector<4xf32>
    "vector.store"(%arg5, %arg9, %arg0) : (vector<4xf32>, memref<8xf32, strided<[1], offset: ?>, 3>, index) -> ()
    %1 = "vector.maskedload"(%arg7, %arg0, %arg0, %arg1, %arg5) : (memref<8x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.maskedstore"(%arg7, %arg0, %arg0, %arg1, %arg5) <{alignment = 4 : i64}> : (memref<8x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> ()
    %2 = "vector.expandload"(%arg7, %arg0, %arg0, %arg1, %arg5) : (memref<8x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.compressstore"(%arg7, %arg0, %arg0, %arg1, %arg5) : (memref<8x?xf32>, index, index, vector<4xi1>, vector<4xf32>) -> ()
    %3 = "vector.gather"(%arg8, %arg0, %arg0, %arg3, %arg1, %arg5) : (tensor<8x?xf32>, index, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.scatter"(%arg7, %arg0, %arg0, %arg3, %arg1, %arg5) : (memref<8x?xf32>, index, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> ()
    %4 = "vector.scatter"(%arg8, %arg0, %arg0, %arg3, %arg1, %arg5) : (tensor<8x?xf32>, index, index, vector<4xi32>, vector<4xi1>, vector<4xf32>) -> tensor<8x?xf32>
    %5 = "vector.transfer_read"(%arg7, %arg0, %arg0, %arg4, %arg2) <{in_bounds = [true, false], operandSegmentSizes = array<i32: 1, 2, 1, 1>, permutation_map = affine_map<(d0, d1) -> (d1, d0)>}> : (memref<8x?xf32>, index, index, f32, vector<4x2xi1>) -> vector<2x4xf32>
    %6 = "vector.transfer_read"(%arg8, %arg0, %arg0, %arg4) <{in_bounds = [false, false], operandSegmentSizes = array<i32: 1, 2, 1, 0>, permutation_map = affine_map<(d0, d1) -> (0, d1)>}> : (tensor<8x?xf32>, index, index, f32) -> vector<2x4xf32>
    %7 = "vector.transfer_read"(%arg10, %arg0, %arg5) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (memref<8xvector<4xf32>>, index, vector<4xf32>) -> vector<2x4xf32>
    %8 = "vector.transfer_write"(%arg6, %arg8, %arg0, %arg0) <{in_bounds = [true, true], operandSegmentSizes = array<i32: 1, 1, 2, 0>, permutation_map = affine_map<(d0, d1) -> (d0, d1)>}> : (vector<2x4xf32>, tensor<8x?xf32>, index, index) -> tensor<8x?xf32>
    "vector.transfer_write"(%arg5, %arg7, %arg0, %arg0, %arg1) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 2, 1>, permutation_map = affine_map<(d0, d1) -> (d1)>}> : (vector<4xf32>, memref<8x?xf32>, index, index, vector<4xi1>) -> ()
    %9 = "memref.cast"(%arg7) : (memref<8x?xf32>) -> memref<?x4xf32>
    %10 = "tensor.cast"(%arg8) : (tensor<8x?xf32>) -> tensor<?x?xf32>
    %11 = "memref.dim"(%arg7, %arg0) : (memref<8x?xf32>, index) -> index
    %12 = "affine.min"(%arg0, %11) <{map = affine_map<(d0, d1) -> (d0 * 4 + d1, d1 floordiv 2)>}> : (index, index) -> index
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
