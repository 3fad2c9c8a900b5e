//! Kernels over tiles, as a vectorizer leaves them. Each reads `%in` and writes `%out`.

pub struct Kernel {
    pub name: &'static str,
    /// The shapes of `%in` and `%out`, with their element type.
    pub input: String,
    pub output: String,
    /// `%cN` stands for the index N.
    pub body: String,
}

pub fn all() -> Vec<Kernel> {
    vec![
        transpose("transpose-floats", "f32", [64, 64], [8, 8]),
        transpose("transpose-bytes", "i8", [64, 64], [16, 16]),
        transpose("split-pixels", "i8", [1024, 3], [32, 3]),
        transpose("merge-channels", "i16", [3, 512], [3, 16]),
        row_energies(),
        running_sums(),
        complex_squares(),
    ]
}

const TWO_IN_BOUNDS: &str = "{in_bounds = [true, true]}";

fn transpose(name: &'static str, element: &str, [rows, columns]: [u32; 2], [high, wide]: [u32; 2]) -> Kernel {
    let (input, output) = (format!("{rows}x{columns}x{element}"), format!("{columns}x{rows}x{element}"));
    let (tile, turned) =
        (format!("vector<{high}x{wide}x{element}>"), format!("vector<{wide}x{high}x{element}>"));
    let body = format!(
        "%pad = ub.poison : {element}
         scf.for %i = %c0 to %c{rows} step %c{high} {{
           scf.for %j = %c0 to %c{columns} step %c{wide} {{
             %tile = vector.transfer_read %in[%i, %j], %pad {TWO_IN_BOUNDS} : memref<{input}>, {tile}
             %turned = vector.transpose %tile, [1, 0] : {tile} to {turned}
             vector.transfer_write %turned, %out[%j, %i] {TWO_IN_BOUNDS} : {turned}, memref<{output}>
           }}
         }}"
    );
    Kernel { name, input, output, body }
}

/// A kernel that takes 256 rows of floats, eight at a time, as `%tile`.
fn by_tiles(name: &'static str, width: u32, output: &str, body: &str) -> Kernel {
    let input = format!("256x{width}xf32");
    let body = format!(
        "%pad = ub.poison : f32
         scf.for %i = %c0 to %c256 step %c8 {{
           %tile = vector.transfer_read %in[%i, %c0], %pad {TWO_IN_BOUNDS} : memref<{input}>, vector<8x{width}xf32>
           {body}
         }}"
    );
    Kernel { name, input, output: output.to_owned(), body }
}

/// The sum of the squares of each row, in order.
fn row_energies() -> Kernel {
    let sum = |row| {
        format!(
            "%row{row} = vector.extract %squares[{row}] : vector<16xf32> from vector<8x16xf32>
             %sum{row} = vector.reduction <add>, %row{row} : vector<16xf32> into f32\n"
        )
    };
    let body = format!(
        "%squares = arith.mulf %tile, %tile : vector<8x16xf32>
         {}
         %sums = vector.from_elements %sum0, %sum1, %sum2, %sum3, %sum4, %sum5, %sum6, %sum7 : vector<8xf32>
         vector.store %sums, %out[%i] : memref<256xf32>, vector<8xf32>",
        (0..8).map(sum).collect::<String>()
    );
    by_tiles("row-energies", 16, "256xf32", &body)
}

fn running_sums() -> Kernel {
    let body = format!(
        "%zero = arith.constant dense<0.0> : vector<8xf32>
         %sums, %last = vector.scan <add>, %tile, %zero {{inclusive = true, reduction_dim = 1 : i64}}
           : vector<8x16xf32>, vector<8xf32>
         vector.transfer_write %sums, %out[%i, %c0] {TWO_IN_BOUNDS} : vector<8x16xf32>, memref<256x16xf32>"
    );
    by_tiles("running-sums", 16, "256x16xf32", &body)
}

fn complex_squares() -> Kernel {
    let body = format!(
        "%re, %im = vector.deinterleave %tile : vector<8x16xf32> -> vector<8x8xf32>
         %rr = arith.mulf %re, %re : vector<8x8xf32>
         %ii = arith.mulf %im, %im : vector<8x8xf32>
         %ri = arith.mulf %re, %im : vector<8x8xf32>
         %real = arith.subf %rr, %ii : vector<8x8xf32>
         %imaginary = arith.addf %ri, %ri : vector<8x8xf32>
         %squares = vector.interleave %real, %imaginary : vector<8x8xf32> -> vector<8x16xf32>
         vector.transfer_write %squares, %out[%i, %c0] {TWO_IN_BOUNDS} : vector<8x16xf32>, memref<256x16xf32>"
    );
    by_tiles("complex-squares", 16, "256x16xf32", &body)
}
