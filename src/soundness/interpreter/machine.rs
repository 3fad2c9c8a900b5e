//! The state of a run, and the ops that do not branch.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::access::Access;
use super::array::{Array, Lane, Layout};
use super::body::{Body, Role};
use super::evaluator::Evaluator;
use super::inputs::key;
use super::memory::{Buffers, Heap, Storage};
use super::{Datum, Event, Held, Stop, Trace, moves, reduce};
use crate::ir::{Constant, Effect, Function, Masked, MemoryKind, Op, OpId, Type, Value};

/// What an op costs besides its lanes.
const STEPS_PER_OP: usize = 16;

pub struct Machine<'a> {
    pub body: &'a Body<'a>,
    pub evaluator: Evaluator<'a>,
    pub trace: Trace,
    values: FxHashMap<Value, Held>,
    heap: Heap,
}

type Results = SmallVec<[Datum; 1]>;

/// The input with this key.
pub fn input(evaluator: &mut Evaluator, key: u64, ty: Option<Type>) -> Result<Datum, Stop> {
    Ok(match (ty, ty.and_then(Type::memory)) {
        (None, _) => Datum::Untyped(key),
        // A symbolic run never looks inside memory, so one symbol stands for all of it.
        (Some(ty), Some(memory)) if evaluator.symbols.is_none() => {
            Datum::Storage(Storage::input(evaluator, key, ty, memory)?)
        }
        (Some(ty), _) => Datum::Array(evaluator.input(key, ty)?),
    })
}

impl<'a> Machine<'a> {
    pub fn new(body: &'a Body<'a>, evaluator: Evaluator<'a>) -> Self {
        let values = FxHashMap::with_capacity_and_hasher(2 * body.size, Default::default());
        Machine { body, evaluator, trace: Trace::default(), values, heap: Heap::default() }
    }

    pub fn operands(&self, op: OpId) -> Result<Vec<Held>, Stop> {
        self.body.ir[op].operands.iter().map(|value| get(&self.values, value).cloned()).collect()
    }

    pub fn define(&mut self, value: Value, Held { datum, guessed }: Held) -> Result<(), Stop> {
        let datum = match datum {
            Datum::Untyped(key) => input(&mut self.evaluator, key, self.body.ir[value].ty)?,
            typed => typed,
        };
        self.values.insert(value, Held { datum, guessed: guessed || self.trace.guess_spread });
        Ok(())
    }

    /// Makes each of `values` the input whose key is `place` and its number.
    pub fn define_inputs(
        &mut self,
        values: impl Iterator<Item = Value>,
        place: u64,
    ) -> Result<Vec<Datum>, Stop> {
        let define = |(number, value): (usize, Value)| {
            let datum = input(&mut self.evaluator, key((place, number)), self.body.ir[value].ty)?;
            self.define(value, Held { datum: datum.clone(), guessed: false })?;
            Ok(datum)
        };
        values.enumerate().map(define).collect()
    }

    /// Gives each argument that is named after an operand of its op that operand. The reader takes such a
    /// name for an argument or for the operand itself, by what else the region uses, so both must run alike.
    pub fn define_shadows(&mut self, arguments: &[Value]) -> Result<(), Stop> {
        let ir = self.body.ir;
        for &argument in arguments {
            let Some(outer) = ir[argument].named_after else { continue };
            let Some(held) = self.values.get(&outer).cloned() else { continue };
            // Only a typed use shows that they differ, and the other program may have lost it.
            if ir[outer].ty.zip(ir[argument].ty).is_some_and(|(a, b)| a != b) {
                return Err(Stop::Unknown("an argument has the name of an operand, but another type"));
            }
            self.define(argument, held)?;
        }
        Ok(())
    }

    pub fn define_arguments(&mut self, arguments: &[Value]) -> Result<(), Stop> {
        for (number, &value) in arguments.iter().enumerate() {
            let ty = self.body.ir[value].ty;
            let may_alias = self.evaluator.trial.aliased && self.evaluator.symbols.is_none();
            let key =
                match ty.filter(|ty| ty.memory().is_some_and(|memory| memory.kind == MemoryKind::Memref)) {
                    Some(memref) if may_alias => key(memref.as_ref()),
                    _ => key(("argument", number)),
                };
            let datum = input(&mut self.evaluator, key, ty)?;
            self.trace.arguments.push(datum.clone());
            self.define(value, Held { datum, guessed: false })?;
        }
        Ok(())
    }

    /// Records that `op` runs, gives it arbitrary results, and returns the key of the event.
    pub fn event(&mut self, op: OpId, signature: u64, role: Role) -> Result<u64, Stop> {
        let operation = &self.body.ir[op];
        let operands = self.operands(op)?;
        // An op that is not known to write is taken to, if it can reach memory or is good for nothing else.
        let takes_memref = || {
            operands
                .iter()
                .any(|held| matches!(&held.datum, Datum::Storage(base) if base.kind == MemoryKind::Memref))
        };
        let block = &self.body.ir[operation.block];
        // These leave their yield out, so their last op is no terminator, and changes if dead ops go.
        let holder = self.body.ir[block.region].parent.and_then(|parent| self.body.opaque(parent));
        let ends_implicitly = holder.is_some_and(|holder| matches!(holder.role, Role::If | Role::For { .. }));
        let is_terminator = block.ops.last() == Some(&op) && !ends_implicitly;
        let is_statement = operation.results.is_empty() && operation.regions.is_empty() && !is_terminator;
        let memory = match role {
            Role::Return | Role::Call => self.heap.overwrite(),
            Role::Other if is_statement || takes_memref() => self.heap.overwrite(),
            Role::Reads => {
                self.evaluator
                    .spend(self.heap.buffers.values().map(|cells| 4 * cells.written.len()).sum())?;
                self.heap.buffers.clone()
            }
            _ => Buffers::new(),
        };
        let event = key(("event", self.trace.events.len()));
        let results = self.define_inputs(operation.results.iter(), event)?;
        self.evaluator.spend(STEPS_PER_OP * (1 + operands.len()))?;
        self.trace.events.push(Event { op, signature, operands, results, memory });
        Ok(event)
    }

    /// Ends a run that had no return, so that what it wrote is seen.
    pub fn finish(&mut self, last: OpId) {
        let memory = self.heap.overwrite();
        self.trace.events.push(Event {
            op: last,
            signature: 0,
            operands: Vec::new(),
            results: Vec::new(),
            memory,
        });
    }

    /// Runs an op that is known only to be some function of its operands.
    pub fn guess(&mut self, op: OpId, signature: u64) -> Result<(), Stop> {
        let mut arguments = signature;
        let mut is_definite = true;
        for held in self.operands(op)? {
            let operand = match held.datum {
                Datum::Array(array) => {
                    self.evaluator.spend(array.lanes.len())?;
                    is_definite &= !array.lanes.iter().any(|lane| matches!(lane, Lane::Poison | Lane::Nan));
                    key(&array.lanes)
                }
                Datum::Storage(Storage { kind, cells, .. }) => {
                    self.trace.guess_is_fragile |= kind == MemoryKind::Tensor;
                    self.evaluator.spend(cells.written.len())?;
                    key((cells.key, &cells.written))
                }
                Datum::Untyped(key) => {
                    self.trace.guess_is_fragile = true;
                    key
                }
            };
            arguments = key((arguments, operand));
        }
        self.trace.guesses.insert(op, signature);
        for (number, value) in self.body.ir[op].results.iter().enumerate() {
            let ty = self.body.ir[value].ty;
            // What refines the operands may give other results, which only poison allows for.
            let datum = if is_definite || self.evaluator.symbols.is_some() {
                Datum::Untyped(key((arguments, number)))
            } else {
                // The other program may have a use that shows the type, so none is made up here.
                let ty = ty.ok_or(Stop::Unknown("a result that may be poison has no type"))?;
                Datum::Array(self.evaluator.layout(ty)?.splat(Lane::Poison))
            };
            self.define(value, Held { datum, guessed: true })?;
        }
        Ok(())
    }

    /// Runs an op that the IR models.
    pub fn modelled(&mut self, id: OpId) -> Result<(), Stop> {
        let operation = &self.body.ir[id];
        self.evaluator.spend(STEPS_PER_OP)?;
        let types =
            self.body.ir.types(operation.results.iter()).ok_or(Stop::Unknown("a result has no type"))?;
        if let Op::Constant(constant) = &*operation.op
            && (matches!(constant, Constant::Unknown(_)) || types[0].memory().is_some())
        {
            return self.guess(id, key((constant, types[0].as_ref())));
        }

        let mut operands = SmallVec::<[&Datum; 4]>::new();
        let mut guessed = false;
        for value in &operation.operands {
            let held = get(&self.values, value)?;
            operands.push(&held.datum);
            guessed |= held.guessed;
        }
        let operand_types = operation.operands.iter().filter_map(|&value| self.body.ir[value].ty);
        let writes = operation.op.effect(operand_types.clone()) == Effect::Writes;
        let results = evaluate(&mut self.evaluator, &mut self.heap, &operation.op, &operands, &types);
        drop(operands);
        if std::mem::take(&mut self.evaluator.guessed) {
            self.trace.guesses.insert(id, key(operation.op.name()));
            guessed = true;
        }
        self.trace.guess_spread |= guessed && (writes || results.is_err());
        match results {
            // Two runs agree on an op that neither can work out if they give it the same operands.
            Err(Stop::NeedsValue) => {
                let types: Vec<String> = operand_types.chain(types).map(|ty| ty.to_string()).collect();
                self.event(id, key((&operation.op, types)), Role::Other).map(drop)
            }
            results => {
                let mut results = operation.results.iter().zip(results?);
                results.try_for_each(|(value, datum)| self.define(value, Held { datum, guessed }))
            }
        }
    }
}

fn get<'a>(values: &'a FxHashMap<Value, Held>, value: &Value) -> Result<&'a Held, Stop> {
    values.get(value).ok_or(Stop::Unknown("it uses a value from outside, or before its definition"))
}

fn evaluate(
    evaluator: &mut Evaluator,
    heap: &mut Heap,
    op: &Op,
    operands: &[&Datum],
    types: &[Type],
) -> Result<Results, Stop> {
    let Op::Masked(masked) = op else { return unmasked(evaluator, heap, op, operands, None, types) };
    let Masked { op, passthru } = &**masked;
    let (masking, operands) = operands.split_at(1 + usize::from(*passthru));
    let Datum::Array(mask) = masking[0] else { return Err(MISMATCH) };
    let mut results = match op {
        Some(op) => unmasked(evaluator, heap, op, operands, Some(mask), types)?,
        None => operands.iter().copied().cloned().collect(),
    };
    if let [Datum::Array(result)] = &mut results[..]
        && (*passthru || matches!(op, Some(Op::Gather(_))))
    {
        let layout = evaluator.layout(result.ty)?;
        let other =
            if let Some(Datum::Array(other)) = masking.get(1) { other } else { &layout.splat(Lane::Poison) };
        if mask.shape != layout.shape {
            return Err(MISMATCH);
        }
        *result = evaluator.lanewise(Function::Select.into(), &[mask, result, other], &layout)?;
    }
    Ok(results)
}

const MISMATCH: Stop = Stop::Unknown("an op has operands that it is not defined on");

fn unmasked(
    evaluator: &mut Evaluator,
    heap: &mut Heap,
    op: &Op,
    operands: &[&Datum],
    mask: Option<&Array>,
    types: &[Type],
) -> Result<Results, Stop> {
    let mut arrays = SmallVec::<[&Array; 4]>::new();
    let mut base = None;
    for operand in operands {
        match operand {
            Datum::Array(array) if array.ty.memory().is_none() => arrays.push(array),
            Datum::Array(_) if evaluator.symbols.is_some() => return Err(Stop::NeedsValue),
            Datum::Array(_) => return Err(Stop::Undefined("an access to a poison memref or tensor")),
            Datum::Storage(storage) => base = Some(storage),
            Datum::Untyped(_) => return Err(MISMATCH),
        }
    }
    let layouts: SmallVec<[Layout; 1]> =
        types.iter().map(|&ty| evaluator.layout(ty)).collect::<Result<_, _>>()?;
    if let Some(base) = base {
        let result = match (op, types.first().and_then(|ty| ty.memory())) {
            (Op::Cast(_), Some(to)) => Some(Datum::Storage(base.cast(to)?)),
            _ => Access { evaluator, heap, base, mask }.run(op, &arrays, layouts.first())?,
        };
        return Ok(result.into_iter().collect());
    }
    if let [to] = &layouts[..]
        && let Some(result) = reduce::evaluate(evaluator, op, &arrays, mask, to)?
    {
        return Ok(smallvec![Datum::Array(result)]);
    }
    let result = |(which, to): (usize, &Layout)| {
        Ok(Datum::Array(match op {
            _ if mask.is_some() => return Err(MISMATCH),
            Op::Constant(constant) => to.collect(
                (0..to.lanes()).map(|at| constant.lane(at).cloned().map_or(Lane::Poison, Lane::Bits)),
            ),
            &Op::Lanewise(op) => evaluator.lanewise(op, &arrays, to)?,
            _ => moves::evaluate(evaluator, op, &arrays, which, to)?.ok_or(MISMATCH)?,
        }))
    };
    layouts.iter().enumerate().map(result).collect()
}
