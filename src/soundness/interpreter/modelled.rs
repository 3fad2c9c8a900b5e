//! The ops that the IR models: each goes to its family, inside its `vector.mask` if it has one.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::access::Access;
use super::array::{Array, Layout};
use super::machine::{Data, Machine};
use super::memory::storage;
use super::{Datum, MISMATCH, Stop, moves, reduce};
use crate::ir::{Function, Masked, Op, OpId, Type};
use crate::soundness::keys::key;
use crate::soundness::terms::Bit;

impl Machine<'_> {
    /// Runs `op` in the place of `id`.
    pub fn modelled(&mut self, id: OpId, op: &Op, mut operands: Data) -> Result<(), Stop> {
        let code = self.code;
        let types = code.ir.types(code.ir[id].results.iter()).ok_or(Stop::Unknown("a result has no type"))?;
        self.effects += usize::from(types.is_empty());
        let results = match op {
            Op::Constant(constant) => match code.literal(id, constant) {
                Ok(lanes) => {
                    let (e, ty) = (&self.evaluator, types[0]);
                    let to = e.layout(ty)?;
                    let lane = |at| {
                        lanes
                            .lane(at)
                            .map_or_else(|| e.poison(e.width(ty)), |bits| e.literal(bits, ty.element()))
                    };
                    smallvec![Datum::Array(to.collect((0..to.lanes()).map(lane)))]
                }
                Err(digest) => return self.guess(id, key((digest, types[0].as_ref())), operands),
            },
            Op::Masked(masked) => {
                let inner =
                    operands.drain((1 + usize::from(masked.passthru)).min(operands.len())..).collect();
                self.masked(id, masked, &operands, inner, &types)?
            }
            _ => self.unmasked(id, op, operands, None, &types)?,
        };
        if self.evaluator.has_guessed.take() {
            self.trace.guesses.insert(id, key(op.name()));
        }
        self.define_results(id, results)
    }

    /// The op in a `vector.mask` that the reader has left apart, and the two as one op. It has `operands` of its own.
    pub fn mask_contents(&self, mask: OpId, operands: usize) -> Option<(OpId, Op)> {
        let ir = self.code.ir;
        let [block] = ir[*ir[mask].regions.first()?].blocks[..] else { return None };
        let is_yield = |op| self.code.name(op) == "vector.yield";
        let yields = |last: OpId, inner: OpId| {
            is_yield(last) && ir[last].operands.iter().copied().eq(ir[inner].results.iter())
        };
        let (inner, op) = match ir[block].ops[..] {
            [last] if is_yield(last) => (last, None),
            [inner] => (inner, Some(Op::clone(&ir[inner].op))),
            [inner, last] if yields(last, inner) => (inner, Some(Op::clone(&ir[inner].op))),
            _ => return None,
        };
        let is_modelled = !matches!(op, Some(Op::Opaque | Op::Masked(_))) && (1..=2).contains(&operands);
        is_modelled.then(|| (inner, Op::Masked(Arc::new(Masked { op, passthru: operands == 2 }))))
    }

    fn masked(
        &mut self,
        id: OpId,
        masked: &Masked,
        own: &[Datum],
        inner: Data,
        types: &[Type],
    ) -> Result<Data, Stop> {
        let [Datum::Array(mask), passthru @ ..] = own else { return Err(MISMATCH) };
        let mut results = match &masked.op {
            Some(op) => self.unmasked(id, op, inner, Some(mask), types)?,
            None => inner,
        };
        if let [Datum::Array(result)] = &mut results[..]
            && (masked.passthru || matches!(masked.op, Some(Op::Gather(_))))
        {
            let e = &self.evaluator;
            let layout = e.layout(result.ty)?;
            let other = if let [Datum::Array(other)] = passthru {
                other
            } else {
                &layout.splat(e.poison(e.width(result.ty)))
            };
            if mask.shape != layout.shape {
                return Err(MISMATCH);
            }
            *result = e.lanewise(Function::Select.into(), &[mask, result, other], &layout)?;
        }
        Ok(results)
    }

    fn unmasked(
        &mut self,
        id: OpId,
        op: &Op,
        mut operands: Data,
        mask: Option<&Array>,
        types: &[Type],
    ) -> Result<Data, Stop> {
        let e = &self.evaluator;
        let is_memory = |datum: &Datum| !matches!(datum, Datum::Array(array) if array.ty.memory().is_none());
        if let Some(at) = operands.iter().position(is_memory) {
            return self.on_memory(id, op, operands, at, mask, types.first().copied());
        }
        if let (Op::Insert(_) | Op::InsertSlice(_) | Op::ScalableInsert(_), None, 2..) =
            (op, mask, operands.len())
        {
            let Datum::Array(dest) = operands.remove(1) else { return Err(MISMATCH) };
            let others = arrays(&operands)?;
            return Ok(smallvec![Datum::Array(moves::insert(e, op, others[0], dest, &others[1..])?)]);
        }
        let arrays = arrays(&operands)?;
        let result = |(which, &ty): (usize, &Type)| {
            let to: &Layout = &e.layout(ty)?;
            Ok(Datum::Array(match op {
                &Op::Lanewise(op) if mask.is_none() => e.lanewise(op, &arrays, to)?,
                _ if let Some(result) = reduce::evaluate(e, op, &arrays, mask, to)? => result,
                _ if mask.is_none() => moves::evaluate(e, op, &arrays, which, to)?,
                _ => return Err(MISMATCH),
            }))
        };
        types.iter().enumerate().map(result).collect()
    }

    /// An `arith.select` of whole memrefs or tensors.
    pub fn select_storage(&self, operands: &[Datum]) -> Result<Data, Stop> {
        let (e, [Datum::Array(condition), then, otherwise]) = (&self.evaluator, operands) else {
            return Err(Stop::NeedsValue);
        };
        if condition.ty != Type::int(1) {
            return Err(Stop::NeedsValue);
        }
        match self.either(e.truth(condition.scalar()), then, otherwise)? {
            Datum::Storage(mut chosen) => {
                Rc::make_mut(&mut chosen).cause = e.depending(chosen.cause, condition.scalar());
                Ok(smallvec![Datum::Storage(chosen)])
            }
            Datum::Array(poison) if poison.scalar().poison == Bit::TRUE => {
                Ok(smallvec![Datum::Array(poison)])
            }
            _ => Err(Stop::NeedsValue),
        }
    }

    /// An op whose operand `at` is a memref or tensor.
    fn on_memory(
        &mut self,
        id: OpId,
        op: &Op,
        mut operands: Data,
        at: usize,
        mask: Option<&Array>,
        ty: Option<Type>,
    ) -> Result<Data, Stop> {
        let e = &self.evaluator;
        match (op, &operands[..], ty) {
            (Op::Cast(_), [base], Some(ty)) => {
                return Ok(smallvec![Datum::Storage(Rc::new(storage(base)?.cast(e, ty)?))]);
            }
            (Op::Lanewise(op), ..) if op.function == Function::Select => {
                return self.select_storage(&operands);
            }
            _ => {}
        }
        let base = storage(&operands.remove(at))?;
        let indices = e.numbers(operands.get(at..at + base.rank()).ok_or(MISMATCH)?)?;
        operands.drain(at..at + base.rank());
        let to = ty.map(|ty| e.layout(ty)).transpose()?;
        let access = Access { e, heap: &mut self.heap, id, base, mask };
        Ok(access.run(op, &indices, &arrays(&operands)?, to.as_ref())?.into_iter().collect())
    }
}

fn arrays(operands: &[Datum]) -> Result<SmallVec<[&Array; 4]>, Stop> {
    operands
        .iter()
        .map(|datum| if let Datum::Array(array) = datum { Ok(array) } else { Err(MISMATCH) })
        .collect()
}
