#bits = 32 : i32
#narrow = #dlti.dl_spec<#dlti.dl_entry<index, #bits>>
module attributes {gpu.container_module} {
  gpu.module @narrow attributes {dlti.dl_spec = #narrow} {
    // The sum and the comparison are the same at 32 bits and at 64.
    func.func @agrees(%v: vector<4xf32>) -> (f32, i1) {
      %one = arith.constant 1 : index
      %two = arith.addi %one, %one : index
      %lane = vector.extract %v[%two] : f32 from vector<4xf32>
      %less = arith.cmpi ult, %one, %two : index
      return %lane, %less : f32, i1
    }
    // %big is 1 at 32 bits, and %least is 0.
    func.func @differs(%v: vector<4xf32>, %x: index) -> (f32, f32, i1, i64, index, i1, vector<4xi1>, index) {
      %one = arith.constant 1 : index
      %big = arith.constant 4294967297 : index
      %least = arith.constant -9223372036854775808 : index
      %lane = vector.extract %v[%big] : f32 from vector<4xf32>
      %kept = vector.extract %v[%big] {note} : f32 from vector<4xf32>
      %same = arith.cmpi eq, %one, %big : index
      %cast = arith.index_cast %big : index to i64
      %max = arith.maxsi %x, %least : index
      %below = arith.cmpi slt, %x, %least : index
      %mask = vector.create_mask %big : vector<4xi1>
      %pair = arith.constant dense<[4294967297, 2]> : vector<2xindex>
      %min = vector.reduction <minsi>, %pair : vector<2xindex> into index
      return %lane, %kept, %same, %cast, %max, %below, %mask, %min : f32, f32, i1, i64, index, i1, vector<4xi1>, index
    }
  }
  "builtin.module"() ({
    module {
      // Only the last bitcast depends on the order of bytes.
      func.func @big_endian() -> (vector<2xf32>, vector<8xi8>, vector<4xi16>) {
        %words = arith.constant dense<[0, 0x3F800000]> : vector<2xi32>
        %repeats = arith.constant dense<0x07070707> : vector<2xi32>
        %floats = vector.bitcast %words : vector<2xi32> to vector<2xf32>
        %bytes = vector.bitcast %repeats : vector<2xi32> to vector<8xi8>
        %halves = vector.bitcast %words : vector<2xi32> to vector<4xi16>
        return %floats, %bytes, %halves : vector<2xf32>, vector<8xi8>, vector<4xi16>
      }
    }
  }) {llvm.data_layout = "E"} : () -> ()
  module attributes {dlti.dl_spec = #dlti.dl_spec<index = 128>} {
    func.func @does_not_wrap() -> index {
      %half = arith.constant 4611686018427387904 : index
      %sum = arith.addi %half, %half : index
      return %sum : index
    }
  }
  // Its neighbours' layouts do not hold here.
  func.func @default() -> (index, vector<2xi16>) {
    %ones = arith.constant -1 : index
    %by = arith.constant 60 : index
    %top = arith.shrui %ones, %by : index
    %word = arith.constant dense<0x00010002> : vector<1xi32>
    %halves = vector.bitcast %word : vector<1xi32> to vector<2xi16>
    return %top, %halves : index, vector<2xi16>
  }
}
