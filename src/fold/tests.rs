use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ir::Function::*;
use crate::ir::{Dim, Flags, FloatFormat};

const NONE: Flags = Flags { nsw: false, nuw: false, exact: false, fastmath: 0, rounding: None, predicate: 0 };
const NSW: Flags = Flags { nsw: true, ..NONE };
const NUW: Flags = Flags { nuw: true, ..NONE };
const EXACT: Flags = Flags { exact: true, ..NONE };
const POISON: Option<Lane> = Some(Lane::Poison);

fn wide(pattern: u128) -> Bits {
    BigUint::from(pattern).into()
}

fn is(pattern: u128) -> Option<Lane> {
    Some(Lane::Bits(wide(pattern)))
}

fn cast(function: Function, flags: Flags, operands: &[u128], source: Type, result: Type) -> Option<Lane> {
    let operands: Vec<Bits> = operands.iter().copied().map(wide).collect();
    lane(Lanewise { function, flags }, &operands.iter().collect::<Vec<_>>(), source, result)
}

fn int(function: Function, flags: Flags, width: u32, operands: &[u128]) -> Option<Lane> {
    cast(function, flags, operands, Type::int(width), Type::int(width))
}

fn single(function: Function, operands: &[f32]) -> Option<Lane> {
    let operands: Vec<u128> = operands.iter().map(|x| x.to_bits().into()).collect();
    cast(function, NONE, &operands, Type::f32(), Type::f32())
}

fn is_single(value: f32) -> Option<Lane> {
    is(value.to_bits().into())
}

/// Checks a width against the primitive types that have it, on every pair of their edge values.
macro_rules! agrees_with_primitives {
    ($($name:ident: $unsigned:ty, $signed:ty;)*) => {$(
        #[test]
        fn $name() {
            let (width, top) = (<$unsigned>::BITS, <$signed>::MAX as $unsigned);
            let edges = [0, 1, 2, 3, 7, width as $unsigned - 1, width as $unsigned, top / 3, top, top + 1, top + 2, !2, !1, !0];
            let of_unsigned = |x: $unsigned| Lane::Bits(wide(x as u128));
            let of_signed = |x: $signed| of_unsigned(x as $unsigned);
            for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
                let (x, y) = (a as $signed, b as $signed);
                let check = |function, flags, expected: Option<Lane>| {
                    let folded = int(function, flags, width, &[a as u128, b as u128]);
                    assert_eq!(folded, expected, "{function:?} {flags:?} of {a} and {b}");
                };
                let or_poison = |lane: Option<Lane>| lane.or(POISON);
                let amount = u32::try_from(b).unwrap_or(u32::MAX);
                check(AddI, NONE, Some(of_unsigned(a.wrapping_add(b))));
                check(SubI, NONE, Some(of_unsigned(a.wrapping_sub(b))));
                check(MulI, NONE, Some(of_unsigned(a.wrapping_mul(b))));
                check(AddI, NUW, or_poison(a.checked_add(b).map(of_unsigned)));
                check(SubI, NUW, or_poison(a.checked_sub(b).map(of_unsigned)));
                check(MulI, NUW, or_poison(a.checked_mul(b).map(of_unsigned)));
                check(AddI, NSW, or_poison(x.checked_add(y).map(of_signed)));
                check(SubI, NSW, or_poison(x.checked_sub(y).map(of_signed)));
                check(MulI, NSW, or_poison(x.checked_mul(y).map(of_signed)));
                check(DivUI, NONE, a.checked_div(b).map(of_unsigned));
                check(RemUI, NONE, a.checked_rem(b).map(of_unsigned));
                check(DivSI, NONE, x.checked_div(y).map(of_signed));
                check(RemSI, NONE, x.checked_rem(y).map(of_signed));
                check(CeilDivUI, NONE, (b != 0).then(|| of_unsigned(a.div_ceil(b))));
                check(ShlI, NONE, or_poison(a.checked_shl(amount).map(of_unsigned)));
                check(ShlI, NUW, or_poison(a.checked_shl(amount).filter(|r| r >> b == a).map(of_unsigned)));
                check(ShlI, NSW, or_poison(x.checked_shl(amount).filter(|r| r >> b == x).map(of_signed)));
                check(ShrUI, NONE, or_poison(a.checked_shr(amount).map(of_unsigned)));
                check(ShrSI, EXACT, or_poison(x.checked_shr(amount).filter(|r| r << b == x).map(of_signed)));
                check(MinSI, NONE, Some(of_signed(x.min(y))));
                check(MaxUI, NONE, Some(of_unsigned(a.max(b))));
                check(AbsI, NONE, Some(of_signed(x.wrapping_abs())));
                check(Ctlz, NONE, is(a.leading_zeros().into()));
                check(Cttz, NONE, is(a.trailing_zeros().into()));
                check(CtPop, NONE, is(a.count_ones().into()));
                for (predicate, holds) in (0..).zip([a == b, a != b, x < y, x <= y, x > y, x >= y, a < b, a <= b, a > b, a >= b]) {
                    check(CmpI, Flags { predicate, ..NONE }, is(holds.into()));
                }
            }
        }
    )*};
}

agrees_with_primitives! {
    eight_bits_fold_as_rust_computes: u8, i8;
    one_word_folds_as_rust_computes: u64, i64;
    two_words_fold_as_rust_computes: u128, i128;
}

#[test]
fn divisions_round_as_named() {
    let minus = |x: u128| 256 - x;
    assert_eq!(int(CeilDivSI, NONE, 8, &[minus(7), 2]), is(minus(3)));
    assert_eq!(int(CeilDivSI, NONE, 8, &[minus(7), minus(2)]), is(4));
    assert_eq!(int(FloorDivSI, NONE, 8, &[7, minus(2)]), is(minus(4)));
    assert_eq!(int(FloorDivSI, NONE, 8, &[128, minus(1)]), None);
    assert_eq!(int(DivUI, EXACT, 8, &[7, 2]), POISON);
    assert_eq!(int(DivSI, EXACT, 8, &[minus(8), 2]), is(minus(4)));
    assert_eq!(int(IPowI, NONE, 8, &[3, 6]), is(729 % 256));
    assert_eq!(int(IPowI, NONE, 8, &[0, minus(1)]), None);
}

#[test]
fn one_bit_is_minus_one() {
    assert_eq!(int(MulI, NSW, 1, &[1, 1]), POISON);
    assert_eq!(int(DivSI, NONE, 1, &[1, 1]), None);
    assert_eq!(int(MaxSI, NONE, 1, &[0, 1]), is(0));
    assert_eq!(cast(ExtSI, NONE, &[1], Type::int(1), Type::int(65)), is((1 << 65) - 1));
}

#[test]
fn truncation_flags_look_at_the_dropped_bits() {
    let truncate = |flags, value| cast(TruncI, flags, &[value], Type::int(16), Type::int(8));
    assert_eq!([NONE, NUW, NSW].map(|flags| truncate(flags, 0x0080)), [is(0x80), is(0x80), POISON]);
    assert_eq!([NONE, NUW, NSW].map(|flags| truncate(flags, 0xFF80)), [is(0x80), POISON, is(0x80)]);
}

#[test]
fn a_poison_lane_takes_the_bits_of_another() {
    let shift = |amounts: [u64; 2]| {
        let operands = [Constant::Splat(Bits::ONE), Constant::from_lanes(amounts.map(Bits::from).into())];
        let ty = Type::fixed(&[2], Type::int(8));
        lanewise(ShlI.into(), &operands, ty, ty, DataLayout::DEFAULT)
    };
    assert_eq!(shift([9, 2]), Some(Folded::PartlyPoison(Constant::Splat(wide(4)))));
    assert_eq!(shift([9, 8]), Some(Folded::Poison));
}

#[test]
fn zeros_and_nans_are_kept_apart() {
    let (quiet, signalling) = (f32::from_bits(0x7FC0_0001), f32::from_bits(0x7F80_0001));
    assert_eq!(single(AddF, &[-0.0, -0.0]), is_single(-0.0));
    assert_eq!(single(AddF, &[-0.0, 0.0]), is_single(0.0));
    assert_eq!(single(MinNumF, &[0.0, -0.0]), is_single(-0.0));
    assert_eq!(single(MaxNumF, &[quiet, 2.0]), is_single(2.0));
    assert_eq!(single(MaxNumF, &[signalling, 2.0]), None);
    assert_eq!(single(MaximumF, &[2.0, quiet]), is_single(quiet));
    assert_eq!(single(NegF, &[signalling]), is(0xFF80_0001));
    assert_eq!(single(Ceil, &[-0.5]), is_single(-0.0));
}

#[test]
fn only_exact_math_folds() {
    assert_eq!(single(Sqrt, &[6.25]), is_single(2.5));
    assert_eq!(single(Sqrt, &[2.0]), None);
    assert_eq!(single(Sqrt, &[-4.0]), None);
    assert_eq!(single(Exp, &[1.0]), None);
}

#[test]
fn conversions_round_once() {
    let (half, double) = (Type::float(FloatFormat::F16), Type::float(FloatFormat::F64));
    let just_above_a_tie = u128::from((1.0 + 2f64.powi(-11) + 2f64.powi(-40)).to_bits());
    let narrow = |rounding| cast(TruncF, Flags { rounding, ..NONE }, &[just_above_a_tie], double, half);
    assert_eq!([None, Some(1), Some(2), Some(3)].map(narrow), [0x3C01, 0x3C00, 0x3C01, 0x3C00].map(is));

    let tie = 1 << 127 | 1 << 103;
    assert_eq!(cast(UIToFP, NONE, &[tie], Type::int(200), Type::f32()), is(0x7F00_0000));
    assert_eq!(cast(UIToFP, NONE, &[tie + 1], Type::int(200), Type::f32()), is(0x7F00_0001));
    assert_eq!(cast(FPToUI, NONE, &[0x7F00_0000], Type::f32(), Type::int(200)), is(1 << 127));
}

#[test]
fn conversions_out_of_range_stay() {
    let to_byte = |function, x: f32| cast(function, NONE, &[x.to_bits().into()], Type::f32(), Type::int(8));
    assert_eq!([-128.9, 128.0, f32::NAN].map(|x| to_byte(FPToSI, x)), [is(0x80), None, None]);
    assert_eq!([-0.9, -1.0, 255.5].map(|x| to_byte(FPToUI, x)), [is(0), None, is(255)]);
    let tiny = Type::float(FloatFormat::F8E4M3FN);
    assert_eq!(cast(TruncF, NONE, &[1000f32.to_bits().into()], Type::f32(), tiny), None);
    assert_eq!(neutral(MinimumF, tiny, DataLayout::DEFAULT), None);
}

#[test]
fn bitcasts_regroup_bits_from_the_lowest() {
    let bitcast = |constant: &Constant, from, to| bitcast(constant, from, to, DataLayout::DEFAULT);
    let vector = |lanes, width| Type::fixed(&[lanes], Type::int(width));
    let dense = |lanes: &[u128]| Constant::from_lanes(lanes.iter().copied().map(wide).collect());
    assert_eq!(bitcast(&dense(&[5]), vector(6, 3), vector(2, 9)), Some(dense(&[0x16D])));
    assert_eq!(
        bitcast(&dense(&[0x1234]), vector(2, 16), vector(4, 8)),
        Some(dense(&[0x34, 0x12, 0x34, 0x12]))
    );
    assert_eq!(bitcast(&dense(&[1, 2, 3]), vector(3, 4), vector(2, 6)), Some(dense(&[0x21, 0x0C])));
    assert_eq!(bitcast(&dense(&[1, 2]), vector(2, 64), vector(1, 128)), Some(dense(&[2 << 64 | 1])));

    let huge = 1 << 30;
    assert_eq!(bitcast(&dense(&[0x7777]), vector(huge, 16), vector(huge * 4, 4)), Some(dense(&[7])));
    assert_eq!(bitcast(&dense(&[0x1234]), vector(huge, 16), vector(huge * 2, 8)), None);
    let scalable = |lanes, width| Type::vector(&[Dim::scalable(lanes)], Type::int(width));
    assert_eq!(bitcast(&dense(&[0x1234]), scalable(1, 16), scalable(2, 8)), None);
    assert_eq!(bitcast(&dense(&[5]), vector(2, 64), Type::fixed(&[2], Type::index())), None);
}

#[test]
fn inverse_predicates_disagree_on_every_outcome() {
    use std::cmp::Ordering::*;
    for (predicate, outcome) in
        (0..16).flat_map(|p| [None, Some(Less), Some(Equal), Some(Greater)].map(|o| (p, o)))
    {
        let inverse = inverse_float_predicate(predicate).unwrap();
        assert_ne!(float_predicate_holds(predicate, outcome), float_predicate_holds(inverse, outcome));
    }
    let inverses = (0..10).map(|predicate| Relation::of(predicate).inverse().predicate().unwrap());
    assert!(inverses.eq([1, 0, 5, 4, 3, 2, 9, 8, 7, 6]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn floats_fold_as_the_machine_computes(a: f32, b: f32, c: f32, whole: i64) {
        let results = [
            (AddF, a + b), (SubF, a - b), (MulF, a * b), (DivF, a / b), (RemF, a % b), (Fma, a.mul_add(b, c)),
            (Ceil, a.ceil()), (Floor, a.floor()), (Trunc, a.trunc()), (Round, a.round()),
            (RoundEven, a.round_ties_even()), (AbsF, a.abs()), (CopySign, a.copysign(b)),
        ];
        for (function, expected) in results.into_iter().filter(|(_, expected)| !expected.is_nan()) {
            prop_assert_eq!(single(function, &[a, b, c]), is_single(expected), "{:?}", function);
        }
        let converted = cast(SIToFP, NONE, &[(whole as u64).into()], Type::int(64), Type::f32());
        prop_assert_eq!(converted, is_single(whole as f32));
    }
}
