//! What the interpreter computes, against values that were worked out apart from it.

use lanefold::soundness::Verdict;

use crate::{function, verdict};

/// Defines `%a`, `%b` and so on as these constants.
fn constants(values: &[&str]) -> String {
    let define = |(name, value): (char, &&str)| match value.strip_prefix("poison") {
        Some(ty) => format!("%{name} = ub.poison{ty}\n"),
        None => format!("%{name} = arith.constant {value}\n"),
    };
    ('a'..).zip(values).map(define).collect()
}

/// `op` on these constants gives `expected`, which is poison or a constant with its type.
#[track_caller]
fn gives(operands: &[&str], op: &str, expected: &str) {
    let ty = expected.rsplit_once(" : ").map_or("i1", |(_, ty)| ty);
    let computed = function("", &format!("{}%r = {op}", constants(operands)), ty);
    let literal = function("", &constants(&[expected]).replacen("%a", "%r", 1), ty);
    for verdict in [verdict(&computed, &literal), verdict(&literal, &computed)] {
        assert!(verdict.holds(), "{op}: {verdict}");
    }
}

#[track_caller]
fn is_undefined(operands: &[&str], op: &str) {
    let text = function("", &format!("{}%r = {op} : i8", constants(operands)), "i8");
    assert!(verdict(&text, &text).to_string().contains("undefined on every input"), "{op}");
}

#[test]
fn integers_wrap_at_any_width() {
    gives(&["100 : i8", "100 : i8"], "arith.addi %a, %b : i8", "-56 : i8");
    gives(&["-1 : i64", "-1 : i64"], "arith.muli %a, %b : i64", "1 : i64");
    gives(&["1 : i200", "199 : i200"], "arith.shli %a, %b : i200", &format!("0x8{} : i200", "0".repeat(49)));
    gives(&["-7 : i65", "2 : i65"], "arith.divsi %a, %b : i65", "-3 : i65");
    gives(&["-7 : i8", "2 : i8"], "arith.floordivsi %a, %b : i8", "-4 : i8");
    gives(&["7 : i8", "2 : i8"], "arith.ceildivsi %a, %b : i8", "4 : i8");
    gives(&["-7 : i8", "2 : i8"], "arith.remsi %a, %b : i8", "-1 : i8");
    gives(&["-8 : i7", "1 : i7"], "arith.shrui %a, %b : i7", "60 : i7");
    gives(&["-1 : i3"], "arith.index_castui %a : i3 to index", "7 : index");
    gives(&["12 : i24"], "math.ctlz %a : i24", "20 : i24");
    gives(&["-1 : i8", "-3 : i8"], "math.ipowi %a, %b : i8", "-1 : i8");
    gives(&["-1 : i8", "1 : i8"], "arith.cmpi ult, %a, %b : i8", "false");
}

#[test]
fn broken_promises_give_poison() {
    gives(&["100 : i8", "100 : i8"], "arith.addi %a, %b overflow<nsw> : i8", "poison : i8");
    gives(&["100 : i8", "100 : i8"], "arith.addi %a, %b overflow<nuw> : i8", "-56 : i8");
    gives(&["0 : i8", "1 : i8"], "arith.subi %a, %b overflow<nuw> : i8", "poison : i8");
    gives(&["1 : i8", "8 : i8"], "arith.shli %a, %b : i8", "poison : i8");
    gives(&["3 : i8", "1 : i8"], "arith.shrui %a, %b exact : i8", "poison : i8");
    gives(&["128 : i16"], "arith.trunci %a overflow<nsw> : i16 to i8", "poison : i8");
    gives(&["128.0 : f32"], "arith.fptosi %a : f32 to i8", "poison : i8");
    gives(&["0.0 : f32"], "arith.divf %a, %a fastmath<nnan> : f32", "poison : f32");
    gives(&["true", "1 : i8", "poison : i8"], "arith.select %a, %b, %c : i8", "1 : i8");
}

#[test]
fn division_can_be_undefined() {
    is_undefined(&["1 : i8", "0 : i8"], "arith.divui %a, %b");
    is_undefined(&["1 : i8", "poison : i8"], "arith.remui %a, %b");
    is_undefined(&["-128 : i8", "-1 : i8"], "arith.divsi %a, %b");
    is_undefined(&["poison : i8", "-1 : i8"], "math.ipowi %a, %b");
    is_undefined(&["0 : i8", "poison : i8"], "math.ipowi %a, %b");
    gives(&["poison : i8", "2 : i8"], "arith.divsi %a, %b : i8", "poison : i8");
}

#[test]
fn floats_are_exact_to_the_bit() {
    gives(&["0.1 : f64", "0.2 : f64"], "arith.addf %a, %b : f64", "0x3FD3333333333334 : f64");
    gives(
        &["0.1 : f64", "10.0 : f64", "-1.0 : f64"],
        "math.fma %a, %b, %c : f64",
        "0x3C90000000000000 : f64",
    );
    gives(&["0.0 : f16", "-0.0 : f16"], "arith.minimumf %a, %b : f16", "-0.0 : f16");
    gives(&["0x7FC00001 : f32", "2.0 : f32"], "arith.maxnumf %a, %b : f32", "2.0 : f32");
    gives(&["0x7FC00001 : f32"], "arith.negf %a : f32", "0xFFC00001 : f32");
    gives(&["0x7FC00001 : f32"], "arith.cmpf une, %a, %a : f32", "true");
    gives(&["-7.5 : f32", "2.0 : f32"], "arith.remf %a, %b : f32", "-1.5 : f32");
    gives(&["2.5 : f32"], "math.roundeven %a : f32", "2.0 : f32");
    gives(&["2.0 : f64"], "math.sqrt %a : f64", "0x3FF6A09E667F3BCD : f64");
    gives(&["0.5 : f16"], "math.sqrt %a : f16", "0x39A8 : f16");
    gives(&["2.0 : f80"], "math.sqrt %a : f80", "0x3FFFB504F333F9DE6484 : f80");
    gives(&["0x3F800001 : f32"], "arith.truncf %a upward : f32 to bf16", "0x3F81 : bf16");
    gives(&["16777217 : i32"], "arith.sitofp %a : i32 to f32", "16777216.0 : f32");
    gives(
        &["0x4C70000000000000 : f64"],
        "arith.fptoui %a : f64 to i256",
        &format!("0x1{} : i256", "0".repeat(50)),
    );
    gives(&["-1 : i200"], "arith.uitofp %a : i200 to f64", "0x4C70000000000000 : f64");
}

const MATRIX: &str = "dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>";

#[test]
fn moves_put_lanes_in_their_places() {
    let from_matrix = |op: &str, lanes: &str, ty: &str| {
        gives(&[MATRIX], &format!("vector.{op} : vector<2x3xi8> to {ty}"), &format!("dense<{lanes}> : {ty}"));
    };
    from_matrix("transpose %a, [1, 0]", "[[1, 4], [2, 5], [3, 6]]", "vector<3x2xi8>");
    from_matrix("shape_cast %a", "[[1, 2], [3, 4], [5, 6]]", "vector<3x2xi8>");
    from_matrix(
        "extract_strided_slice %a {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]}",
        "[[5, 6]]",
        "vector<1x2xi8>",
    );
    from_matrix("bitcast %a", "[[0x030201], [0x060504]]", "vector<2x1xi24>");
    gives(&[MATRIX, "2 : index"], "vector.extract %a[1, %b] : i8 from vector<2x3xi8>", "6 : i8");
    gives(&[MATRIX, "3 : index"], "vector.extract %a[0, %b] : i8 from vector<2x3xi8>", "poison : i8");
    gives(
        &[MATRIX, "9 : i8"],
        "vector.insert %b, %a[-1, 0] : i8 into vector<2x3xi8>",
        "poison : vector<2x3xi8>",
    );
    gives(
        &["dense<[[1], [2]]> : vector<2x1xi8>"],
        "vector.broadcast %a : vector<2x1xi8> to vector<1x2x2xi8>",
        "dense<[[[1, 1], [2, 2]]]> : vector<1x2x2xi8>",
    );
    gives(
        &["1 : index", "9 : index"],
        "vector.create_mask %a, %b : vector<2x2xi1>",
        "dense<[[true, true], [false, false]]> : vector<2x2xi1>",
    );
}

#[test]
fn reductions_fold_in_order_and_skip_masked_lanes() {
    // Only in this order is the 1.0 lost.
    let lanes = "dense<[1.0e30, -1.0e30]> : vector<2xf32>";
    gives(&[lanes, "1.0 : f32"], "vector.reduction <add>, %a, %b : vector<2xf32> into f32", "0.0 : f32");
    gives(
        &["dense<5> : vector<1xi8>", "dense<false> : vector<1xi1>"],
        "vector.mask %b { vector.reduction <minsi>, %a : vector<1xi8> into i8 } : vector<1xi1> -> i8",
        "127 : i8",
    );
    gives(
        &[MATRIX, "dense<10> : vector<3xi8>"],
        "vector.multi_reduction <add>, %a, %b [0] : vector<2x3xi8> to vector<3xi8>",
        "dense<[15, 17, 19]> : vector<3xi8>",
    );
    gives(
        &[MATRIX, "dense<[100, -1]> : vector<2xi8>", "dense<1> : vector<3xi32>"],
        r#"vector.contract {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>,
            affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c
            : vector<2x3xi8>, vector<2xi8> into vector<3xi32>"#,
        "dense<[97, 196, 295]> : vector<3xi32>",
    );
}

#[test]
fn reads_see_what_was_stored() {
    let reads = |op: &str, lanes: &str, ty: &str| {
        let values = [
            MATRIX,
            "0 : index",
            "1 : index",
            "9 : i8",
            "dense<[false, true]> : vector<2xi1>",
            "dense<9> : vector<2xi8>",
        ];
        let start = constants(&values) + "vector.store %a, %m[%b, %b] : memref<2x3xi8>, vector<2x3xi8>\n";
        let [read, literal] = [format!("vector.{op}"), format!("arith.constant dense<{lanes}> : {ty}")]
            .map(|op| function("%m: memref<2x3xi8>", &format!("{start}%r = {op}"), ty));
        assert_eq!(verdict(&literal, &read), Verdict::Proved, "{op}");
    };
    let masked = "%m[%c, %c], %e, %f : memref<2x3xi8>, vector<2xi1>, vector<2xi8> into vector<2xi8>";
    reads(&format!("maskedload {masked}"), "[9, 6]", "vector<2xi8>");
    reads(&format!("expandload {masked}"), "[9, 5]", "vector<2xi8>");
    reads("transfer_read %m[%c, %c], %d : memref<2x3xi8>, vector<3xi8>", "[5, 6, 9]", "vector<3xi8>");
    reads(
        "transfer_read %m[%b, %c], %d {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xi8>, vector<2x2xi8>",
        "[[2, 5], [3, 6]]",
        "vector<2x2xi8>",
    );
    reads(
        "transfer_read %m[%b, %c], %d, %e {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, i)>}
            : memref<2x3xi8>, vector<2x2xi8>",
        "[[9, 5], [9, 5]]",
        "vector<2x2xi8>",
    );
}

#[test]
fn loops_and_branches_run() {
    let bounds = ["1 : i8", "8 : i8", "3 : i8"];
    let sum = "scf.for %i = %a to %b step %c iter_args(%sum = %a) -> i8 : i8 {
        %next = arith.addi %sum, %i : i8
        scf.yield %next : i8
    }";
    gives(&bounds, sum, "13 : i8");
    gives(
        &["false", "1 : i8", "2 : i8"],
        "scf.if %a -> i8 { scf.yield %b : i8 } else { scf.yield %c : i8 }",
        "2 : i8",
    );
    let doubling = "arith.addi %a, %a : i8
        cf.br ^again(%a : i8)
    ^again(%x: i8):
        %twice = arith.addi %x, %x : i8
        %more = arith.cmpi slt, %twice, %b : i8
        cf.cond_br %more, ^again(%twice : i8), ^done(%x : i8)
    ^done(%last: i8):";
    let text = function(
        "",
        &format!("{}%two = {doubling}\n%r = arith.addi %last, %two : i8", constants(&bounds)),
        "i8",
    );
    assert_eq!(verdict(&function("", "%r = arith.constant 6 : i8", "i8"), &text), Verdict::Proved);
}
