// every-op.mlir, as `mlir-opt --mlir-print-op-generic --mlir-print-local-scope` prints it.
"builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "constants"}> ({
    %72 = "arith.constant"() <{value = -3 : i7}> : () -> i7
    %73 = "arith.constant"() <{value = true}> : () -> i1
    %74 = "arith.constant"() <{value = -9223372036854775808 : index}> : () -> index
    %75 = "arith.constant"() <{value = -170141183460469231731687303715884105728 : i128}> : () -> i128
    %76 = "arith.constant"() <{value = dense<[[1, -2], [3, 4]]> : vector<2x2xi8>}> : () -> vector<2x2xi8>
    %77 = "arith.constant"() <{value = dense<[1.000000e-01, 3.14159274, 9.999940e-41, 0x4CEB79A3, 0x7FC00001, -0.000000e+00]> : vector<6xf32>}> : () -> vector<6xf32>
    %78 = "arith.constant"() <{value = dense<1.500000e+00> : vector<[4]xbf16>}> : () -> vector<[4]xbf16>
    %79 = "arith.constant"() <{value = 0x7C00 : f16}> : () -> f16
    %80 = "arith.constant"() <{value = 0x7FFF8000000000000000000000000001 : f128}> : () -> f128
    %81 = "arith.constant"() <{value = dense<[true, false, true]> : vector<3xi1>}> : () -> vector<3xi1>
    %82 = "arith.constant"() <{value = dense<1.000000e+00> : vector<2xf4E2M1FN>}> : () -> vector<2xf4E2M1FN>
    %83 = "arith.constant"() <{value = dense_resource<weights> : vector<5xf32>}> : () -> vector<5xf32>
    %84 = "arith.constant"() <{value = dense<7> : vector<i32>}> : () -> vector<i32>
    %85 = "ub.poison"() <{value = #ub.poison}> : () -> vector<2x[4]xi8>
    %86 = "vector.step"() : () -> vector<[4]xindex>
    %87 = "vector.vscale"() : () -> index
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, index, vector<f32>, vector<4xf32>, vector<2x4xf32>, vector<[4]xf32>, vector<2x[4]xf32>) -> (), sym_name = "moves"}> ({
  ^bb0(%arg30: f32, %arg31: index, %arg32: vector<f32>, %arg33: vector<4xf32>, %arg34: vector<2x4xf32>, %arg35: vector<[4]xf32>, %arg36: vector<2x[4]xf32>):
    %51 = "vector.extract"(%arg34, %arg31) <{static_position = array<i64: 1, -9223372036854775808>}> : (vector<2x4xf32>, index) -> f32
    %52 = "vector.extract"(%arg36) <{static_position = array<i64: -1>}> : (vector<2x[4]xf32>) -> vector<[4]xf32>
    %53 = "vector.extract"(%arg32) <{static_position = array<i64>}> : (vector<f32>) -> f32
    %54 = "vector.insert"(%arg33, %arg34) <{static_position = array<i64: 1>}> : (vector<4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %55 = "vector.insert"(%arg30, %arg36, %arg31) <{static_position = array<i64: -9223372036854775808, 3>}> {acme.note = "kept"} : (f32, vector<2x[4]xf32>, index) -> vector<2x[4]xf32>
    %56 = "vector.shuffle"(%arg33, %arg33) <{mask = array<i64: 7, -1, 0>}> : (vector<4xf32>, vector<4xf32>) -> vector<3xf32>
    %57 = "vector.shuffle"(%arg34, %arg34) <{mask = array<i64: 3, 0>}> : (vector<2x4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %58 = "vector.broadcast"(%arg33) : (vector<4xf32>) -> vector<3x4xf32>
    %59 = "vector.broadcast"(%arg30) : (f32) -> vector<[4]xf32>
    %60 = "vector.shape_cast"(%arg34) : (vector<2x4xf32>) -> vector<8xf32>
    %61 = "vector.transpose"(%arg34) <{permutation = array<i64: 1, 0>}> : (vector<2x4xf32>) -> vector<4x2xf32>
    %62 = "vector.extract_strided_slice"(%arg34) <{offsets = [1, 2], sizes = [1, 2], strides = [1, 1]}> : (vector<2x4xf32>) -> vector<1x2xf32>
    %63 = "vector.extract_strided_slice"(%arg36) <{offsets = [1], sizes = [1], strides = [1]}> : (vector<2x[4]xf32>) -> vector<1x[4]xf32>
    %64 = "vector.insert_strided_slice"(%arg33, %arg34) <{offsets = [1, 0], strides = [1]}> : (vector<4xf32>, vector<2x4xf32>) -> vector<2x4xf32>
    %65 = "vector.from_elements"(%arg30, %arg30) : (f32, f32) -> vector<2x1xf32>
    %66:4 = "vector.to_elements"(%arg33) : (vector<4xf32>) -> (f32, f32, f32, f32)
    %67 = "vector.interleave"(%arg33, %arg33) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
    %68:2 = "vector.deinterleave"(%arg36) : (vector<2x[4]xf32>) -> (vector<2x[2]xf32>, vector<2x[2]xf32>)
    %69 = "vector.bitcast"(%arg34) : (vector<2x4xf32>) -> vector<2x2xi64>
    %70 = "vector.scalable.extract"(%arg35) <{pos = 4 : i64}> : (vector<[4]xf32>) -> vector<2xf32>
    %71 = "vector.scalable.insert"(%arg33, %arg35) <{pos = 0 : i64}> : (vector<4xf32>, vector<[4]xf32>) -> vector<[4]xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (i1, vector<4xi1>, i32, vector<4xi32>, f32, vector<4xf32>) -> (), sym_name = "lanewise"}> ({
  ^bb0(%arg24: i1, %arg25: vector<4xi1>, %arg26: i32, %arg27: vector<4xi32>, %arg28: f32, %arg29: vector<4xf32>):
    %31 = "arith.addi"(%arg26, %arg26) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i32, i32) -> i32
    %32 = "arith.divsi"(%arg27, %arg27) <{isExact}> : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %33 = "arith.mulf"(%arg29, %arg29) <{fastmath = #arith.fastmath<nnan,contract>}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %34 = "math.sqrt"(%arg28) <{fastmath = #arith.fastmath<fast>}> : (f32) -> f32
    %35 = "vector.fma"(%arg29, %arg29, %arg29) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %36 = "arith.cmpi"(%arg27, %arg27) <{predicate = 7 : i64}> : (vector<4xi32>, vector<4xi32>) -> vector<4xi1>
    %37 = "arith.cmpf"(%arg28, %arg28) <{fastmath = #arith.fastmath<none>, predicate = 14 : i64}> : (f32, f32) -> i1
    %38 = "math.isnan"(%arg29) <{fastmath = #arith.fastmath<ninf>}> : (vector<4xf32>) -> vector<4xi1>
    %39 = "math.fpowi"(%arg29, %arg27) <{fastmath = #arith.fastmath<none>}> : (vector<4xf32>, vector<4xi32>) -> vector<4xf32>
    %40 = "arith.select"(%arg24, %arg29, %arg29) : (i1, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %41 = "arith.select"(%arg25, %arg29, %arg29) : (vector<4xi1>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %42 = "arith.extui"(%arg27) : (vector<4xi32>) -> vector<4xi64>
    %43 = "arith.trunci"(%arg26) <{overflowFlags = #arith.overflow<nuw>}> : (i32) -> i8
    %44 = "arith.truncf"(%arg29) <{roundingmode = 1 : i32}> : (vector<4xf32>) -> vector<4xf16>
    %45 = "arith.extf"(%arg28) : (f32) -> f64
    %46 = "arith.sitofp"(%arg27) : (vector<4xi32>) -> vector<4xf32>
    %47 = "arith.fptoui"(%arg28) : (f32) -> i8
    %48 = "arith.index_cast"(%arg27) : (vector<4xi32>) -> vector<4xindex>
    %49 = "arith.bitcast"(%arg28) : (f32) -> i32
    %50 = "math.ctpop"(%arg26) : (i32) -> i32
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, vector<4xf32>, vector<2xf32>, vector<2x4xf32>, vector<4xi32>) -> (), sym_name = "reductions"}> ({
  ^bb0(%arg19: f32, %arg20: vector<4xf32>, %arg21: vector<2xf32>, %arg22: vector<2x4xf32>, %arg23: vector<4xi32>):
    %24 = "vector.reduction"(%arg23) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<maxsi>}> : (vector<4xi32>) -> i32
    %25 = "vector.reduction"(%arg20, %arg19) <{fastmath = #arith.fastmath<reassoc>, kind = #vector.kind<add>}> : (vector<4xf32>, f32) -> f32
    %26 = "vector.multi_reduction"(%arg22, %arg21) <{kind = #vector.kind<mul>, reduction_dims = array<i64: 1>}> : (vector<2x4xf32>, vector<2xf32>) -> vector<2xf32>
    %27 = "vector.contract"(%arg22, %arg20, %arg21) <{indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#vector.iterator_type<parallel>, #vector.iterator_type<reduction>], kind = #vector.kind<add>}> : (vector<2x4xf32>, vector<4xf32>, vector<2xf32>) -> vector<2xf32>
    %28 = "vector.contract"(%arg20, %arg20, %arg19) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = [#vector.iterator_type<reduction>], kind = #vector.kind<maxnumf>}> {acme.note} : (vector<4xf32>, vector<4xf32>, f32) -> f32
    %29 = "vector.outerproduct"(%arg21, %arg20) <{kind = #vector.kind<add>}> : (vector<2xf32>, vector<4xf32>) -> vector<2x4xf32>
    %30 = "vector.outerproduct"(%arg20, %arg19, %arg20) <{kind = #vector.kind<minimumf>}> : (vector<4xf32>, f32, vector<4xf32>) -> vector<4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (index, vector<4xi1>, vector<2x4xi1>, f32, vector<4xf32>, vector<2xf32>, vector<2x4xf32>, memref<?xf32>) -> (), sym_name = "masks"}> ({
  ^bb0(%arg11: index, %arg12: vector<4xi1>, %arg13: vector<2x4xi1>, %arg14: f32, %arg15: vector<4xf32>, %arg16: vector<2xf32>, %arg17: vector<2x4xf32>, %arg18: memref<?xf32>):
    %11 = "vector.create_mask"(%arg11, %arg11) : (index, index) -> vector<2x[4]xi1>
    %12 = "vector.constant_mask"() <{mask_dim_sizes = array<i64: 1, 4>}> : () -> vector<2x[4]xi1>
    %13 = "vector.mask"(%arg12) ({
      %23 = "vector.reduction"(%arg15) <{fastmath = #arith.fastmath<none>, kind = #vector.kind<add>}> : (vector<4xf32>) -> f32
      "vector.yield"(%23) : (f32) -> ()
    }) : (vector<4xi1>) -> f32
    %14 = "vector.mask"(%arg13) ({
      %22 = "vector.multi_reduction"(%arg17, %arg16) <{kind = #vector.kind<add>, reduction_dims = array<i64: 1>}> : (vector<2x4xf32>, vector<2xf32>) -> vector<2xf32>
      "vector.yield"(%22) : (vector<2xf32>) -> ()
    }) : (vector<2x4xi1>) -> vector<2xf32>
    %15 = "vector.mask"(%arg13) ({
      %21 = "vector.outerproduct"(%arg16, %arg15) <{kind = #vector.kind<add>}> : (vector<2xf32>, vector<4xf32>) -> vector<2x4xf32>
      "vector.yield"(%21) : (vector<2x4xf32>) -> ()
    }) {acme.note} : (vector<2x4xi1>) -> vector<2x4xf32>
    %16 = "vector.mask"(%arg12) ({
      %20 = "vector.contract"(%arg15, %arg15, %arg14) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = [#vector.iterator_type<reduction>], kind = #vector.kind<add>}> : (vector<4xf32>, vector<4xf32>, f32) -> f32
      "vector.yield"(%20) : (f32) -> ()
    }) : (vector<4xi1>) -> f32
    %17 = "vector.mask"(%arg12, %arg15) ({
      %19 = "vector.transfer_read"(%arg18, %arg11, %arg14) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (memref<?xf32>, index, f32) -> vector<4xf32>
      "vector.yield"(%19) : (vector<4xf32>) -> ()
    }) : (vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "vector.mask"(%arg12) ({
      "vector.transfer_write"(%arg15, %arg18, %arg11) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d0) -> (d0)>}> : (vector<4xf32>, memref<?xf32>, index) -> ()
      "vector.yield"() : () -> ()
    }) : (vector<4xi1>) -> ()
    %18 = "vector.mask"(%arg12, %arg15) ({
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
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
