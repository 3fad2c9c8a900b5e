//! Elementwise ops, and the ops that make indices and masks.

use super::values::{any_float, any_int, is_fixed, is_float, is_int, is_number, lanes};
use super::{Generator, Maker, Name, list, made};
use crate::ir::{Bits, Dim, Function, Signature, Type};
use crate::soundness::interpreter::width;

pub const MAKERS: &[(usize, Maker)] = &[
    (24, |g| g.operand(is_number).and_then(|first| made(elementwise(g, first, None)?))),
    (5, compare),
    (5, select),
    (7, cast),
    (1, float_and_int),
];

pub const MASK_MAKERS: &[(usize, Maker)] = &[
    (14, |g| {
        let ty = g.vector_type(Type::int(1));
        made(g.mask(ty.dims()))
    }),
    (6, step),
    (2, |g| made(vscale(g))),
    (6, select),
];

const INT_PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
    "uno", "true",
];

/// An op whose operands and result have the type of `first`.
pub fn elementwise(g: &mut Generator, first: Name, second: Option<Name>) -> Option<Name> {
    let ty = first.ty;
    let arity = |function: Function| match function.signature() {
        Signature::Int(count) if is_int(ty) => Some(count),
        Signature::Float(count) if is_float(ty) && (ty.is_vector() || function != Function::VectorFma) => {
            Some(count)
        }
        _ => None,
    };
    // Most functions are in `math`, and most folds in `arith`.
    let skips_math = g.choices.percent(85);
    let is_wanted = |function: &Function| {
        arity(*function).is_some() && !(skips_math && function.name().starts_with("math"))
    };
    let functions: Vec<Function> = Function::ALL.iter().copied().filter(is_wanted).collect();
    let function = *functions.get(g.choices.below(functions.len().max(1)))?;

    let mut operands = vec![first];
    for _ in 1..arity(function)? {
        let shifts = matches!(function, Function::ShlI | Function::ShrUI | Function::ShrSI);
        operands.push(match second {
            Some(second) if !function.can_trap() || g.choices.percent(30) => second,
            // Any other divisor or shift would leave few inputs on which the result is defined.
            _ if function.can_trap() && g.choices.percent(85) => small_numbers(g, ty, 1, 7),
            _ if shifts && g.choices.percent(85) => small_numbers(g, ty, 0, width(ty) as usize),
            _ => partner(g, first),
        });
    }
    if !function.can_trap() && g.choices.percent(25) {
        operands.reverse();
    }
    let flags = flags(g, function, 20);
    Some(g.op(ty, format_args!("{} {}{flags}", function.name(), list(operands)), ty))
}

/// An `add`, `sub` or `mul` of floats or of integers.
pub fn binary(g: &mut Generator, stem: &str, left: Name, right: Name) -> Name {
    let suffix = if is_float(left.ty) { 'f' } else { 'i' };
    g.op(left.ty, format_args!("arith.{stem}{suffix} {left}, {right}"), left.ty)
}

/// A second operand for `first`: often one that makes an identity.
fn partner(g: &mut Generator, first: Name) -> Name {
    let constant = if g.choices.percent(25) { g.constant(first.ty) } else { None };
    constant.unwrap_or_else(|| g.value(first.ty))
}

/// A constant whose lanes lie between `least` and `most`, as far as its type allows.
pub fn small_numbers(g: &mut Generator, ty: Type, least: usize, most: usize) -> Name {
    let most = most.min((1 << width(ty).min(16)) - 1);
    let count = if is_fixed(ty) && g.choices.percent(50) { lanes(ty) } else { 1 };
    let numbers: Vec<Bits> = (0..count).map(|_| Bits::from(g.choices.between(least, most) as u64)).collect();
    g.literal(&numbers, ty)
}

/// The text of some flags, in this many of a hundred calls.
pub fn flags(g: &mut Generator, function: Function, chance: usize) -> &'static str {
    let possible = function.possible_flags();
    match g.choices.percent(chance) {
        true if possible.nsw => g.choices.of(&[" overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>"]),
        true if possible.exact => " exact",
        true if possible.fastmath != 0 => {
            g.choices.of(&[" fastmath<nnan>", " fastmath<ninf>", " fastmath<contract>", " fastmath<fast>"])
        }
        _ => "",
    }
}

fn compare(g: &mut Generator) -> Option<()> {
    let left = g.operand(is_number)?;
    let right = partner(g, left);
    made(comparison(g, left, right))
}

pub fn comparison(g: &mut Generator, left: Name, right: Name) -> Name {
    let (name, predicates) =
        if is_int(left.ty) { ("cmpi", INT_PREDICATES) } else { ("cmpf", FLOAT_PREDICATES) };
    let predicate = g.choices.of(predicates);
    g.op(
        left.ty.with_element(Type::int(1)),
        format_args!("arith.{name} {predicate}, {left}, {right}"),
        left.ty,
    )
}

fn select(g: &mut Generator) -> Option<()> {
    let chosen = g.operand(|ty| ty.memory().is_none())?;
    let (ty, other) = (chosen.ty, partner(g, chosen));
    if ty.is_vector() && g.choices.percent(75) {
        let mask = g.mask(ty.dims());
        return made(g.op(
            ty,
            format_args!("arith.select {mask}, {chosen}, {other}"),
            format_args!("{}, {ty}", mask.ty),
        ));
    }
    let condition = g.value(Type::int(1));
    made(g.op(ty, format_args!("arith.select {condition}, {chosen}, {other}"), ty))
}

fn cast(g: &mut Generator) -> Option<()> {
    use Function::*;
    let source = g.operand(is_number)?;
    let from = source.ty.element();
    let to = match g.choices.below(8) {
        0 => Type::index(),
        1 | 2 => g.element(),
        3 | 4 => any_float(&mut g.choices),
        5 => Type::int(width(from)),
        _ => any_int(&mut g.choices),
    };
    let functions: &[Function] = match (is_float(from), is_float(to), width(from).cmp(&width(to))) {
        _ if !is_number(to) || from.constant_width().is_none() || to.constant_width().is_none() => {
            return None;
        }
        (false, false, _) if (from == Type::index()) != (to == Type::index()) => &[IndexCast, IndexCastUI],
        _ if from == Type::index() || to == Type::index() => return None,
        (.., order) if order.is_eq() && (is_float(from) == is_float(to) || g.choices.percent(70)) => {
            &[Bitcast]
        }
        (false, false, order) => {
            if order.is_lt() {
                &[ExtSI, ExtUI]
            } else {
                &[TruncI]
            }
        }
        (true, true, order) => {
            if order.is_lt() {
                &[ExtF]
            } else {
                &[TruncF]
            }
        }
        (false, true, _) => &[SIToFP, UIToFP],
        (true, false, _) => &[FPToSI, FPToUI],
    };
    let function = g.choices.of(functions);
    let rounding = match function {
        TruncF => g.choices.of(&[
            "",
            "",
            "",
            " to_nearest_even",
            " downward",
            " upward",
            " toward_zero",
            " to_nearest_away",
        ]),
        _ => "",
    };
    let (ty, flags) = (source.ty.with_element(to), flags(g, function, 20));
    made(g.op(
        ty,
        format_args!("{} {source}{rounding}{flags}", function.name()),
        format_args!("{} to {ty}", source.ty),
    ))
}

fn float_and_int(g: &mut Generator) -> Option<()> {
    let number = g.operand(is_float)?;
    if g.choices.percent(70) {
        let name = g.choices.of(&["isnan", "isinf", "isfinite", "isnormal"]);
        return made(g.op(
            number.ty.with_element(Type::int(1)),
            format_args!("math.{name} {number}"),
            number.ty,
        ));
    }
    let power = g.value(number.ty.with_element(Type::int(32)));
    made(g.op(
        number.ty,
        format_args!("math.fpowi {number}, {power}"),
        format_args!("{}, {}", number.ty, power.ty),
    ))
}

fn step(g: &mut Generator) -> Option<()> {
    let dim = g.dim();
    let ty = Type::vector(&[dim], Type::index());
    let step = g.op(ty, "vector.step", ty);
    if g.choices.percent(50) {
        let bound = g.choices.of(&[-1, 0, 1, dim.size as i64 - 1, dim.size as i64, dim.size as i64 + 1]);
        let bound = g.splat(bound, ty);
        let (left, right) = g.choices.of(&[(step, bound), (bound, step)]);
        comparison(g, left, right);
    }
    Some(())
}

fn vscale(g: &mut Generator) -> Name {
    g.line(&[Type::index()], "vector.vscale")[0]
}

impl Generator {
    /// A vector of `i1` with these dimensions: mostly one whose lanes can be known.
    pub(super) fn mask(&mut self, dims: &[Dim]) -> Name {
        let ty = Type::vector(dims, Type::int(1));
        match self.choices.below(10) {
            0 | 1 => self.splat(1, ty),
            2 => self.splat(0, ty),
            3..=6 => self.bounded_mask(dims),
            7 => small_numbers(self, ty, 0, 1),
            _ => self.existing(|other| other == ty).unwrap_or_else(|| self.argument(ty)),
        }
    }

    /// A `vector.constant_mask` or `vector.create_mask`.
    pub(super) fn bounded_mask(&mut self, dims: &[Dim]) -> Name {
        let ty = Type::vector(dims, Type::int(1));
        let bounded = if dims.is_empty() { &[Dim::fixed(1)] } else { dims };
        if self.choices.percent(50) {
            let is_empty = self.choices.percent(15);
            let sizes = list(bounded.iter().map(|dim| match dim.size as usize {
                _ if is_empty => 0,
                size if dim.scalable || self.choices.percent(40) => size,
                size => self.choices.between(1, size),
            }));
            self.op(ty, format_args!("vector.constant_mask [{sizes}]"), ty)
        } else {
            let bounds = list(bounded.iter().map(|dim| {
                if !dim.scalable || self.choices.percent(50) {
                    return self.index(dim.size + 1);
                }
                let times = dim.size as i64 + self.choices.of(&[0, 0, -1, 1]);
                let (vscale, times) = (vscale(self), self.index_constant(times));
                self.op(Type::index(), format_args!("arith.muli {vscale}, {times}"), Type::index())
            }));
            self.op(ty, format_args!("vector.create_mask {bounds}"), ty)
        }
    }

    /// Adds `head : signature`, sometimes inside a `vector.mask` over `lanes`.
    pub(super) fn maskable(
        &mut self,
        types: &[Type],
        lanes: &[Dim],
        head: &str,
        signature: &str,
    ) -> Vec<Name> {
        if lanes.is_empty() || self.choices.percent(70) {
            return self.op_with(types, head, signature);
        }
        let mask = self.mask(lanes);
        let arrow = if types.is_empty() { "" } else { " -> " };
        self.line(
            types,
            format_args!("vector.mask {mask} {{ {head} : {signature} }} : {}{arrow}{}", mask.ty, list(types)),
        )
    }
}
