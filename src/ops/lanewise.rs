//! The elementwise ops of `arith` and `math`, and `vector.fma`.

use super::{TypeError, Verdict, defined_if, is_bool, require, require_vector, same_sizes, wrong_arity};
use crate::ir::{Flags, Function, Lanewise, Signature, Signedness, Type, TypeKind};

pub fn check(Lanewise { function, flags }: Lanewise, operands: &[Type], result: Type) -> Verdict {
    check_flags(function, flags)?;
    let signature = function.signature();
    match (signature, operands) {
        (Signature::Int(count) | Signature::Float(count), _) if count == operands.len() => {
            require_class(if signature == Signature::Int(count) { INTEGER } else { FLOAT }, result)?;
            operands.iter().try_for_each(|&operand| require_equal(operand, result))?;
            if function == Function::VectorFma {
                require_vector("result", result)?;
            }
            defined_if(true)
        }
        (Signature::CompareInt | Signature::CompareFloat, &[left, right]) => {
            require_class(if signature == Signature::CompareInt { INTEGER } else { FLOAT }, left)?;
            require_equal(left, right)?;
            check_predicate(left, result)
        }
        (Signature::Classify, &[operand]) => {
            require_class(FLOAT, operand)?;
            check_predicate(operand, result)
        }
        (Signature::FloatAndInt, &[base, power]) => {
            require_class(FLOAT, base)?;
            require_class(INTEGER, power)?;
            require_equal(base, result)?;
            check_shapes(power, result)
        }
        (Signature::Select, &[condition, chosen, other]) => {
            require_equal(chosen, result)?;
            require_equal(other, result)?;
            if is_bool(condition) { defined_if(true) } else { check_predicate(result, condition) }
        }
        (Signature::Cast, &[source]) => {
            check_cast(function, source, result)?;
            check_shapes(source, result)
        }
        _ => Err(wrong_arity(operands.len(), 1)),
    }
}

impl Function {
    /// The flags that its op has, each at its highest value.
    pub(crate) fn possible_flags(self) -> Flags {
        use Function::*;
        let overflows = matches!(self, AddI | SubI | MulI | ShlI | TruncI);
        let fast = match self.signature() {
            Signature::Float(_) => self != VectorFma,
            Signature::CompareFloat | Signature::Classify | Signature::FloatAndInt => true,
            _ => matches!(self, ExtF | TruncF),
        };
        Flags {
            nsw: overflows,
            nuw: overflows,
            exact: matches!(self, DivUI | DivSI | ShrUI | ShrSI),
            fastmath: if fast { 0x7F } else { 0 },
            rounding: (self == TruncF).then_some(4),
            predicate: match self {
                CmpI => 9,
                CmpF => 15,
                _ => 0,
            },
        }
    }
}

fn check_flags(function: Function, flags: Flags) -> Result<(), TypeError> {
    if flags != Flags::default() {
        let most = function.possible_flags();
        let switches = flags.nsw <= most.nsw && flags.nuw <= most.nuw && flags.exact <= most.exact;
        let numbers = flags.fastmath <= most.fastmath
            && flags.rounding <= most.rounding
            && flags.predicate <= most.predicate;
        require!(switches && numbers, "it cannot have {flags:?}");
    }
    Ok(())
}

/// A set of element types.
#[derive(Clone, Copy)]
struct Class {
    name: &'static str,
    integers: bool,
    index: bool,
    floats: bool,
}

const INTEGER: Class =
    Class { name: "signless integers or index", integers: true, index: true, floats: false };
const SIZED_INTEGER: Class = Class { name: "signless integers", index: false, ..INTEGER };
const FLOAT: Class = Class { name: "floats", integers: false, index: false, floats: true };
const SIZED: Class = Class { name: "signless integers or floats", integers: true, ..FLOAT };

fn require_class(class: Class, ty: Type) -> Result<(), TypeError> {
    let belongs = match ty.element().kind() {
        TypeKind::Int(_, Signedness::Signless) => class.integers,
        TypeKind::Index => class.index,
        TypeKind::Float(_) => class.floats,
        _ => false,
    };
    require!(belongs, "{ty} must hold {}", class.name);
    Ok(())
}

fn require_equal(one: Type, other: Type) -> Result<(), TypeError> {
    require!(one == other, "{one} and {other} must be the same type");
    Ok(())
}

/// `truth` has one `i1` for each lane of `lanes`.
fn check_predicate(lanes: Type, truth: Type) -> Verdict {
    require!(
        is_bool(truth.element()) && truth.is_vector() == lanes.is_vector() && truth.dims() == lanes.dims(),
        "{truth} must be {}",
        lanes.with_element(Type::int(1))
    );
    defined_if(true)
}

/// MLIR does not ask which dimensions are the scalable ones.
fn check_shapes(source: Type, result: Type) -> Verdict {
    require!(
        source.is_vector() == result.is_vector()
            && same_sizes(source.dims(), result.dims())
            && source.is_scalable() == result.is_scalable(),
        "{source} and {result} must have the same shape"
    );
    defined_if(source.dims() == result.dims())
}

fn check_cast(function: Function, source: Type, result: Type) -> Result<(), TypeError> {
    use Function::*;
    let (from, to) = match function {
        ExtUI | ExtSI | TruncI => (SIZED_INTEGER, SIZED_INTEGER),
        ExtF | TruncF => (FLOAT, FLOAT),
        UIToFP | SIToFP => (SIZED_INTEGER, FLOAT),
        FPToUI | FPToSI => (FLOAT, SIZED_INTEGER),
        IndexCast | IndexCastUI => (INTEGER, INTEGER),
        _ => (SIZED, SIZED),
    };
    require_class(from, source)?;
    require_class(to, result)?;
    let (before, after) = (super::element_bits(source), super::element_bits(result));
    let is_index = |ty: Type| *ty.element().kind() == TypeKind::Index;
    match function {
        ExtUI | ExtSI | ExtF => {
            require!(before < after, "{result} must have wider elements than {source}");
        }
        TruncI | TruncF => {
            require!(before > after, "{result} must have narrower elements than {source}");
        }
        Bitcast => {
            require!(before == after, "{source} and {result} must have elements of the same width");
        }
        IndexCast | IndexCastUI => {
            require!(is_index(source) != is_index(result), "one of {source} and {result} must hold index");
        }
        _ => {}
    }
    Ok(())
}
