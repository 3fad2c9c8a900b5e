//! Workloads that are written as text. Each has about `size` ops, or lanes.

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

pub fn five_ops(_: usize) -> String {
    include_str!("../../examples/swap.mlir").to_owned()
}

/// A matrix product, unrolled into contractions of 2x2 tiles.
pub fn unrolled_matmul(size: usize) -> String {
    let tiles = (size as f64 / 3.0).cbrt().round() as usize;
    let (whole, tile) = (format!("vector<{0}x{0}xf32>", 2 * tiles), "vector<2x2xf32>");
    let slice = |name: &str, of: &str, row: usize, column: usize| {
        let window = format!("offsets = [{}, {}], sizes = [2, 2], strides = [1, 1]", 2 * row, 2 * column);
        format!("  {name} = vector.extract_strided_slice {of} {{{window}}} : {whole} to {tile}\n")
    };
    let body = lines(tiles * tiles, |n| {
        let (row, column) = (n / tiles, n % tiles);
        let steps = lines(tiles, |k| {
            slice(&format!("%a{n}_{k}"), "%a", row, k)
                + &slice(&format!("%b{n}_{k}"), "%b", k, column)
                + &format!(
                    "  %s{n}_{} = vector.contract {{indexing_maps = [#a, #b, #c], iterator_types = [\"parallel\", \
                     \"parallel\", \"reduction\"], kind = #vector.kind<add>}} %a{n}_{k}, %b{n}_{k}, %s{n}_{k} \
                     : {tile}, {tile} into {tile}",
                    k + 1
                )
        });
        let window = format!("offsets = [{}, {}], strides = [1, 1]", 2 * row, 2 * column);
        slice(&format!("%s{n}_0"), "%c0", row, column)
            + &steps
            + &format!(
                "  %c{} = vector.insert_strided_slice %s{n}_{tiles}, %c{n} {{{window}}} : {tile} into {whole}",
                n + 1
            )
    });
    format!(
        "#a = affine_map<(i, j, k) -> (i, k)>\n#b = affine_map<(i, j, k) -> (k, j)>\n#c = affine_map<(i, j, k) -> (i, j)>\n\
         func.func @matmul(%a: {whole}, %b: {whole}, %c0: {whole}) -> {whole} {{\n{body}  return %c{} : {whole}\n}}\n",
        tiles * tiles
    )
}

/// Dense constants of 4,096 lanes, each transposed and added to an argument.
pub fn wide_constants(size: usize) -> String {
    let ty = "vector<64x64xf32>";
    lines(size.div_ceil(4096), |n| {
        let row = |row: usize| {
            format!(
                "[{}]",
                (0..64).map(|at| format!("{}.5", n + row * 64 + at)).collect::<Vec<_>>().join(", ")
            )
        };
        format!(
            "func.func @f{n}(%v: {ty}) -> {ty} {{\n  %c = arith.constant dense<[{}]> : {ty}\n  \
             %t = vector.transpose %c, [1, 0] : {ty} to {ty}\n  %r = arith.addf %v, %t : {ty}\n  return %r : {ty}\n}}",
            (0..64).map(row).collect::<Vec<_>>().join(", ")
        )
    })
}

/// Loops nested 200 deep, with a shuffle and a store at each level.
pub fn deep_regions(size: usize) -> String {
    let ty = "vector<4xf32>";
    let nest = lines(200, |level| {
        format!(
            "scf.for %i{level} = %n to %m step %n {{\n%v{} = vector.shuffle %v{level}, %v{level} [1, 2, 3, 0] : {ty}, {ty}\n\
             vector.store %v{0}, %out[%i{level}] : memref<?xf32>, {ty}",
            level + 1
        )
    }) + &"}\n".repeat(200);
    lines(size.div_ceil(800), |n| {
        format!("func.func @f{n}(%v0: {ty}, %out: memref<?xf32>, %n: index, %m: index) {{\n{nest}return\n}}")
    })
}

/// Functions of loads, address arithmetic and branches, with no vector in them.
pub fn other_dialects(size: usize) -> String {
    let body = lines(20, |n| {
        format!(
            "  %at{n} = affine.apply affine_map<(d0) -> (d0 * 4 + {n})>(%i)\n  %x{n} = memref.load %in[%at{n}] : memref<?xf32>\n  \
             %y{n} = llvm.fmul %x{n}, %x{n} : f32\n  scf.if %c {{\n    memref.store %y{n}, %in[%at{n}] : memref<?xf32>\n  }}"
        )
    });
    lines(size.div_ceil(120), |n| {
        format!("func.func @f{n}(%in: memref<?xf32>, %i: index, %c: i1) {{\n{body}  return\n}}")
    })
}

/// Loops that reverse a vector lane by lane, for `--unroll`.
pub fn lane_loops(size: usize) -> String {
    let example = include_str!("../../snapshots/cases/loop-over-lanes.mlir");
    lines(size.div_ceil(12), |n| example.replace("@f(", &format!("@f{n}(")))
}

/// One chain of additions and rotations, in which each op uses the last.
pub fn arithmetic_chain(size: usize) -> String {
    let ty = "vector<4xf32>";
    let body = lines(size / 2, |n| {
        format!(
            "  %s{n} = arith.addf %v0, %v{n} : {ty}\n  %v{} = vector.shuffle %s{n}, %s{n} [1, 2, 3, 0] : {ty}, {ty}",
            n + 1
        )
    });
    format!("func.func @f(%v0: {ty}) -> {ty} {{\n{body}  return %v{} : {ty}\n}}\n", size / 2)
}

/// One function of blocks, each of which rotates a vector and may branch halfway back.
pub fn many_blocks(size: usize) -> String {
    let (ty, count) = ("vector<4xf32>", size / 3);
    let body = lines(count, |n| {
        format!(
            "^b{n}:\n  %v{next} = vector.shuffle %v{n}, %v{n} [1, 2, 3, 0] : {ty}, {ty}\n  \
             vector.print %v{next} : {ty}\n  cf.cond_br %c, ^b{next}, ^b{}",
            n / 2,
            next = n + 1
        )
    });
    format!("func.func @f(%v0: {ty}, %c: i1) {{\n  cf.br ^b0\n{body}^b{count}:\n  return\n}}\n")
}
