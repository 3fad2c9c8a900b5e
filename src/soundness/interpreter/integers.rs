//! The integer ops of `arith` and `math`, at any width.

use super::Stop;
use super::evaluator::Evaluator;
use super::lane::Lane;
use crate::ir::{Function, Lanewise};
use crate::soundness::terms::{Binary, Bit, Terms, Test, Word};

/// `op` on one or two lanes, giving `to` bits. A unary op ignores `y`. The poison of the operands is left to the caller.
pub fn apply(e: &Evaluator, op: Lanewise, x: Lane, y: Lane, to: u32) -> Result<Lane, Stop> {
    use Function::*;
    let Lanewise { function, flags } = op;
    let (a, b, width) = (x.bits, y.bits, x.bits.width());
    let words = width as usize / 64;
    let rounds = if matches!(function, IPowI | Ctlz | Cttz | CtPop) { 1 + width as usize } else { 1 };
    e.spend((words * words + usize::from(rounds > 1)).saturating_mul(rounds))?;
    if function.can_trap() {
        require_no_trap(e, function, x, y)?;
    }
    let of = |op| e.binary(op, a, b);
    let zero = || e.integer(0, width);
    // Poison if a flag is set whose promise is broken.
    let promised = |bits: Word, breaks: &[(bool, &dyn Fn() -> Bit)]| Lane {
        poison: e.any(breaks.iter().filter(|(is_set, _)| *is_set).map(|(_, is_broken)| is_broken())),
        ..bits.into()
    };
    Ok(match function {
        AddI => {
            let sum = of(Binary::Add);
            promised(sum, &[(flags.nuw, &|| e.below(sum, a)), (flags.nsw, &|| sum_overflows(e, a, b))])
        }
        SubI => promised(
            of(Binary::Sub),
            &[(flags.nuw, &|| e.below(a, b)), (flags.nsw, &|| difference_overflows(e, a, b))],
        ),
        MulI => {
            let overflows = |signed| e.test(Test::ProductOverflows { signed }, a, b);
            promised(of(Binary::Mul), &[(flags.nuw, &|| overflows(false)), (flags.nsw, &|| overflows(true))])
        }
        TruncI => {
            let low = e.resize(a, to, false);
            let loses = |signed| !e.equal(e.resize(low, width, signed), a);
            promised(low, &[(flags.nuw, &|| loses(false)), (flags.nsw, &|| loses(true))])
        }
        ShlI | ShrUI | ShrSI => {
            let shifted = of(if function == ShlI {
                Binary::Shl
            } else if function == ShrUI {
                Binary::LShr
            } else {
                Binary::AShr
            });
            let loses = |back| !e.equal(e.binary(back, shifted, b), a);
            let is_too_far = || !e.below(b, e.integer(width.into(), width));
            promised(
                shifted,
                &[
                    (true, &is_too_far),
                    (flags.nuw, &|| loses(Binary::LShr)),
                    (flags.nsw, &|| loses(Binary::AShr)),
                    (flags.exact, &|| loses(Binary::Shl)),
                ],
            )
        }
        DivUI => promised(of(Binary::UDiv), &[(flags.exact, &|| !e.is(of(Binary::URem), 0))]),
        DivSI => promised(of(Binary::SDiv), &[(flags.exact, &|| !e.is(of(Binary::SRem), 0))]),
        RemUI => of(Binary::URem).into(),
        RemSI => of(Binary::SRem).into(),
        CeilDivUI => e.add(of(Binary::UDiv), e.indicator(!e.is(of(Binary::URem), 0), width)).into(),
        CeilDivSI => rounded_quotient(e, a, b, true).into(),
        FloorDivSI => rounded_quotient(e, a, b, false).into(),
        AndI => of(Binary::And).into(),
        OrI => of(Binary::Or).into(),
        XorI => of(Binary::Xor).into(),
        MinUI | MinSI | MaxUI | MaxSI => {
            // In one order, so that the operands can change places and give the same term.
            let (a, b) = (a.min(b), a.max(b));
            let is_less = if matches!(function, MinUI | MaxUI) { e.below(a, b) } else { e.less(a, b) };
            e.choose(if matches!(function, MinUI | MinSI) { is_less } else { !is_less }, a, b).into()
        }
        AbsI => e.choose(e.is_negative(a), e.sub(zero(), a), a).into(),
        ExtUI | IndexCastUI => e.resize(a, to, false).into(),
        ExtSI | IndexCast => e.resize(a, to, true).into(),
        Ctlz | Cttz => {
            let count = |count, distance: u32| {
                let at = if function == Cttz { distance } else { width - 1 - distance };
                e.choose(is_set(e, a, at), e.integer(distance.into(), width), count)
            };
            (0..width).rev().fold(e.integer(width.into(), width), count).into()
        }
        CtPop => {
            (0..width).fold(zero(), |count, at| e.add(count, e.indicator(is_set(e, a, at), width))).into()
        }
        IPowI => power(e, a, b).into(),
        CmpI => e.boolean(match flags.predicate {
            0 => e.equal(a, b),
            1 => !e.equal(a, b),
            2 => e.less(a, b),
            3 => !e.less(b, a),
            4 => e.less(b, a),
            5 => !e.less(a, b),
            6 => e.below(a, b),
            7 => !e.below(b, a),
            8 => e.below(b, a),
            _ => !e.below(a, b),
        }),
        _ => return Err(Stop::Unknown("it has no definition on integers")),
    })
}

/// Poison traps if some value in its place would.
fn require_no_trap(e: &Evaluator, function: Function, x: Lane, y: Lane) -> Result<(), Stop> {
    use Function::*;
    let may_be = |lane: Lane, holds| e.or(lane.poison, holds);
    if function == IPowI {
        let traps = e.and(may_be(x, e.is(x.bits, 0)), may_be(y, e.is_negative(y.bits)));
        return e.require(!traps, "a negative power of zero or poison");
    }
    e.steer(y, Bit::TRUE, "a division by poison")?;
    e.require(!e.is(y.bits, 0), "a division by zero")?;
    let is_signed = matches!(function, DivSI | RemSI | CeilDivSI | FloorDivSI);
    let is_least = may_be(x, e.equal(x.bits, e.sign_bit(x.bits.width())));
    e.require(!e.all([is_signed.into(), e.is(y.bits, -1), is_least]), "a signed division that overflows")
}

pub fn sum_overflows(t: &Terms, a: Word, b: Word) -> Bit {
    let (a, b) = (a.min(b), a.max(b));
    t.xor(t.less(t.add(a, b), a), t.is_negative(b))
}

pub fn difference_overflows(t: &Terms, a: Word, b: Word) -> Bit {
    t.xor(t.less(a, t.sub(a, b)), t.is_negative(b))
}

/// The signed quotient, rounded up or down.
pub fn rounded_quotient(t: &Terms, a: Word, b: Word, is_up: bool) -> Word {
    let (quotient, is_inexact) = (t.binary(Binary::SDiv, a, b), !t.is(t.binary(Binary::SRem, a, b), 0));
    let is_negative = t.xor(t.is_negative(a), t.is_negative(b));
    let step = t.indicator(t.and(is_inexact, if is_up { !is_negative } else { is_negative }), a.width());
    if is_up { t.add(quotient, step) } else { t.sub(quotient, step) }
}

fn is_set(t: &Terms, word: Word, at: u32) -> Bit {
    t.is(t.slice(word, at, 1), 1)
}

/// A negative power of 1 or -1 depends only on its parity, which the unsigned reading keeps. Any other is 0.
fn power(t: &Terms, base: Word, exponent: Word) -> Word {
    let width = base.width();
    let (mut product, mut square) = (t.integer(1, width), base);
    for at in 0..width {
        product = t.choose(is_set(t, exponent, at), t.mul(product, square), product);
        square = t.mul(square, square);
    }
    let vanishes = t.all([t.is_negative(exponent), !t.is(base, 1), !t.is(base, -1)]);
    t.choose(vanishes, t.integer(0, width), product)
}
