//! A run at [`Detail::Sketch`], where the result of bulk arithmetic is one name, and gets lanes only if a move needs them.
//!
//! The same op on the same operands gets the same name. So bulk arithmetic that a folder leaves alone costs a step for
//! each op, and not for each lane or product.

use rustc_hash::FxHashMap;

use super::evaluator::Detail;
use super::machine::Machine;
use super::{Datum, Input, MISMATCH, Stop};
use crate::ir::{OpId, Value};
use crate::soundness::keys::digest;

#[derive(Default)]
pub struct Sketch {
    /// The name of each value that bulk arithmetic has made or taken.
    names: FxHashMap<Value, u64>,
    /// By the digest of the lanes that a name was given, so that moves which cancel lead back to it.
    spelled_out: FxHashMap<u64, u64>,
}

impl Sketch {
    /// `value` is defined anew.
    #[inline]
    pub fn forget(&mut self, value: Value) {
        if !self.names.is_empty() {
            self.names.remove(&value);
        }
    }
}

impl Machine<'_> {
    /// The name of the result of `op`, if it needs no lanes. If it does, its operands now have theirs.
    pub fn sketch(&mut self, op: OpId) -> Result<Option<u64>, Stop> {
        let (code, operation) = (self.code, &self.code.ir[op]);
        if self.evaluator.detail() != Some(Detail::Sketch) {
            return Ok(None);
        } else if code.bulk(op).is_none() {
            return operation.operands.iter().try_for_each(|&value| self.spell_out(value)).map(|()| None);
        }
        let ty = operation.results.get(0).and_then(|result| code.ty(result));
        let first = digest((&*operation.op, ty, self.evaluator.data_layout.get().index_bits));
        let with = |name, &value: &Value| Ok(digest((name, self.name(value)?, code.ty(value))));
        operation.operands.iter().try_fold(first, with).map(Some)
    }

    pub fn define_sketched(&mut self, op: OpId, name: u64) -> Result<(), Stop> {
        let result = self.code.ir[op].results.get(0).ok_or(MISMATCH)?;
        self.hold(result, Datum::Untyped(Input { key: name, is_guess: false }));
        self.sketch.names.insert(result, name);
        Ok(())
    }

    fn name(&mut self, value: Value) -> Result<u64, Stop> {
        if let Some(&name) = self.sketch.names.get(&value) {
            return Ok(name);
        }
        let lanes = self.digest_lanes(value)?;
        let name = self.sketch.spelled_out.get(&lanes).copied().unwrap_or(lanes);
        self.sketch.names.insert(value, name);
        Ok(name)
    }

    fn spell_out(&mut self, value: Value) -> Result<(), Stop> {
        if let (Some(datum @ Datum::Untyped(_)), Some(&name)) =
            (self.get(value), self.sketch.names.get(&value))
        {
            self.define(value, datum.clone())?;
            self.sketch.spelled_out.insert(self.digest_lanes(value)?, name);
        }
        Ok(())
    }

    fn digest_lanes(&self, value: Value) -> Result<u64, Stop> {
        let Some(Datum::Array(array)) = self.get(value) else { return Err(MISMATCH) };
        self.evaluator.spend(4 * array.lanes.len()).map(|()| digest(&array.lanes))
    }
}
