//! What the ops of one run share: its inputs, its budget, and arithmetic on single lanes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::array::{Array, Lane, Layout};
use super::inputs::{Trial, key};
use super::{Stop, float, int, width};
use crate::ir::{Function, Lanewise, Type, TypeKind};

/// The most lanes in one value.
pub const MAX_LANES: usize = 1 << 20;
/// The steps that a run may take. They bound its memory too, since it keeps every value.
const BASE_STEPS: usize = 1 << 24;
const STEPS_PER_OP: usize = 64;

pub struct Evaluator<'a> {
    pub trial: Trial,
    /// Present in a symbolic run.
    pub symbols: Option<&'a mut Symbols>,
    /// The steps that are left, of about one lane each.
    pub fuel: usize,
    /// Set when a result stands in for one that has no exact definition.
    pub guessed: bool,
    pub used_vscale: bool,
}

/// The symbols of two runs that are to be compared. Equal symbols are equal lanes, whatever the inputs.
#[derive(Default)]
pub struct Symbols {
    count: u64,
    /// By key and number of lanes: the symbol of the first lane.
    inputs: FxHashMap<(u64, usize), u64>,
    terms: FxHashMap<(Term, Type, Type, Lanes), u64>,
}

impl Symbols {
    /// Whether no symbol is computed from others.
    pub fn are_all_inputs(&self) -> bool {
        self.terms.is_empty()
    }
}

type Lanes = SmallVec<[Lane; 3]>;

/// A function of lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Apply(Lanewise),
    /// The bits of the lanes, laid end to end, from this one on.
    Bits(usize),
}

impl<'a> Evaluator<'a> {
    /// For a run of a function of `size` ops.
    pub fn new(trial: Trial, symbols: Option<&'a mut Symbols>, size: usize) -> Self {
        Evaluator {
            trial,
            symbols,
            fuel: BASE_STEPS + size * STEPS_PER_OP,
            guessed: false,
            used_vscale: false,
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(steps).ok_or(Stop::TooLarge)?;
        Ok(())
    }

    /// A proof must hold for every vscale, so a symbolic run has none.
    pub fn vscale(&mut self) -> Result<usize, Stop> {
        self.used_vscale = true;
        if self.symbols.is_some() {
            Err(Stop::Unknown("it depends on vscale"))
        } else {
            Ok(self.trial.vscale)
        }
    }

    /// The layout of a value that is about to be made, whose lanes this pays for.
    pub fn layout(&mut self, ty: Type) -> Result<Layout, Stop> {
        let vscale = if ty.is_scalable() { self.vscale()? } else { 1 };
        let mut layout = Layout::scalar(ty);
        let mut lanes = 1usize;
        for dim in ty.dims() {
            let size = usize::try_from(dim.size).unwrap_or(usize::MAX);
            let size = size.saturating_mul(if dim.scalable { vscale } else { 1 });
            lanes = lanes.saturating_mul(size);
            layout.shape.push(size);
        }
        if lanes > MAX_LANES {
            return Err(Stop::TooLarge);
        }
        self.spend(lanes * (1 + width(ty) as usize / 128 + ty.rank() / 8))?;
        Ok(layout)
    }

    /// The input with this key.
    pub fn input(&mut self, input: u64, ty: Type) -> Result<Array, Stop> {
        let layout = self.layout(ty)?;
        let count = layout.lanes();
        let Some(symbols) = &mut self.symbols else {
            let mut rng = self.trial.rng(input);
            return Ok(layout.collect((0..count).map(|_| self.trial.lane(&mut rng, ty.element()))));
        };
        let first = *symbols.inputs.entry((input, count)).or_insert(symbols.count);
        symbols.count += count as u64;
        Ok(layout.collect((first..first + count as u64).map(Lane::Symbol)))
    }

    /// The symbol for `term` of these lanes, if the run is symbolic.
    pub fn symbol(&mut self, term: Term, from: Type, to: Type, lanes: &[Lane]) -> Option<Lane> {
        let symbols = self.symbols.as_mut()?;
        symbols.count += 1;
        Some(Lane::Symbol(*symbols.terms.entry((term, from, to, lanes.into())).or_insert(symbols.count - 1)))
    }

    /// An elementwise op. A scalar operand, such as the condition of a select, serves every lane.
    pub fn lanewise(&mut self, op: Lanewise, operands: &[&Array], to: &Layout) -> Result<Array, Stop> {
        let (from, into) = (operands[0].ty.element(), to.ty.element());
        let lanes = (0..to.lanes()).map(|at| {
            let lane = |operand: &&Array| operand.lanes.get(at).unwrap_or(operand.scalar()).clone();
            self.apply(op, from, into, &mut operands.iter().map(lane).collect::<Lanes>())
        });
        Ok(to.collect(lanes.collect::<Result<Vec<_>, _>>()?))
    }

    /// `op` on one lane of each operand. The first has the type `from`, and the result the type `to`.
    pub fn apply(&mut self, op: Lanewise, from: Type, to: Type, lanes: &mut [Lane]) -> Result<Lane, Stop> {
        let function = op.function;
        let is_symbol = |lane: &Lane| matches!(lane, Lane::Symbol(_));
        if function.can_trap() && lanes.iter().any(is_symbol) {
            return Err(Stop::NeedsValue);
        }
        if function == Function::Select && !is_symbol(&lanes[0]) {
            return Ok(lanes[0]
                .truth()?
                .map_or(Lane::Poison, |first| lanes[if first { 1 } else { 2 }].clone()));
        }
        if function != Function::Select && lanes.contains(&Lane::Poison) {
            if function.can_trap() && int::traps_on_poison(function, width(from), lanes) {
                return Err(Stop::Undefined("a division or power that poison may trap"));
            }
            return Ok(Lane::Poison);
        }
        if function.commutes() {
            lanes.sort_unstable();
        }
        // A concrete run errs toward poison where a NaN's bits or a zero's sign are open. A proof must not.
        let fastmath = op.flags.fastmath;
        let is_open = |lane: &Lane| is_symbol(lane) || *lane == Lane::Nan;
        let wants_symbol =
            self.symbols.is_some() && (fastmath & float::NO_SIGNED_ZEROS != 0 || lanes.iter().any(is_open));
        let exact = if wants_symbol { None } else { self.exact(op, from, to, lanes)? };
        let Some(result) = exact else {
            let symbol = self.symbol(Term::Apply(op), from, to, lanes);
            return Ok(symbol.unwrap_or_else(|| self.guess(function, from, to, lanes)));
        };
        if fastmath == 0 {
            return Ok(result);
        }

        self.guessed |= fastmath & !(float::NO_NANS | float::NO_INFINITIES | float::NO_SIGNED_ZEROS) != 0;
        let rules_out = |flag: u8, is_it: fn(&Lane, Type) -> bool, operands: &[Lane]| {
            fastmath & flag != 0 && (is_it(&result, to) || operands.iter().any(|lane| is_it(lane, from)))
        };
        let takes_sign = matches!(function, Function::DivF | Function::CopySign);
        let is_poison = rules_out(float::NO_NANS, float::is_nan, lanes)
            || rules_out(float::NO_INFINITIES, float::is_infinite, lanes)
            || rules_out(float::NO_SIGNED_ZEROS, float::is_zero, if takes_sign { lanes } else { &[] });
        Ok(if is_poison { Lane::Poison } else { result })
    }

    fn exact(&mut self, op: Lanewise, from: Type, to: Type, lanes: &[Lane]) -> Result<Option<Lane>, Stop> {
        let is_float = |ty: Type| matches!(ty.kind(), TypeKind::Float(_));
        Ok(match (op.function, lanes) {
            (Function::Bitcast, [Lane::Nan]) if from != to => Some(Lane::Poison),
            (Function::Bitcast, [lane]) => Some(lane.clone()),
            _ if is_float(from) || is_float(to) => float::apply(op, from, to, lanes),
            (_, [Lane::Bits(a), .., Lane::Bits(b)] | [Lane::Bits(a @ b)]) => {
                let words = width(from) as usize / 64;
                let rounds = if op.function == Function::IPowI { width(from) as usize } else { 1 };
                self.spend(words.saturating_mul(words).saturating_mul(rounds))?;
                Some(int::apply(op, width(from), width(to), a, b)?)
            }
            _ => None,
        })
    }

    /// Some function of the operands, in place of one such as `math.sin`.
    fn guess(&mut self, function: Function, from: Type, to: Type, lanes: &mut [Lane]) -> Lane {
        self.guessed = true;
        if float::is_nan(&lanes[0], from)
            || function != Function::FPowI && lanes.iter().any(|lane| float::is_nan(lane, from))
        {
            return Lane::Poison;
        }
        let mut rng = self.trial.rng(key((function, from.as_ref(), &*lanes)));
        Lane::Bits(self.trial.bits(&mut rng, to))
    }
}
