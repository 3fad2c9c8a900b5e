func.func @signed_casts_skip_a_sign_extension(%x: vector<4xi8>) -> (vector<4xi32>, vector<4xindex>, vector<4xf32>) {
  %wide = arith.extsi %x : vector<4xi8> to vector<4xi16>
  %a = arith.extsi %wide : vector<4xi16> to vector<4xi32>
  %b = arith.index_cast %wide : vector<4xi16> to vector<4xindex>
  %c = arith.sitofp %wide : vector<4xi16> to vector<4xf32>
  return %a, %b, %c : vector<4xi32>, vector<4xindex>, vector<4xf32>
}

func.func @index_of_a_zero_extension_is_unsigned(%x: i8, %y: i8) -> (index, index) {
  %wide_x = arith.extui %x : i8 to i16
  %wide_y = arith.extui %y : i8 to i16
  %a = arith.index_cast %wide_x : i16 to index
  %b = arith.index_castui %wide_y : i16 to index
  return %a, %b : index, index
}

func.func @float_of_a_zero_extension_is_unsigned(%x: i8, %y: i8) -> (f32, f32) {
  %wide_x = arith.extui %x : i8 to i16
  %wide_y = arith.extui %y : i8 to i16
  %a = arith.sitofp %wide_x : i16 to f32
  %b = arith.uitofp %wide_y : i16 to f32
  return %a, %b : f32, f32
}
