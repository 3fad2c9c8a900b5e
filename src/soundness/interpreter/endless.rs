//! Tells that an `scf.while` never ends, from the values that decide it coming round again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::array::Array;
use super::{Datum, Stop};
use crate::ir::{Def, Op, OpId, Value};
use crate::soundness::code::{Code, Role};

/// Most loops are over before it pays to look at them.
const FIRST_WATCHED_TRIP: u64 = 8;

/// One run of a loop.
#[derive(Default)]
pub struct Watch {
    trips: u64,
    /// The places of the carried values that alone decide whether it goes on, if there are such.
    deciding: Option<Vec<usize>>,
    /// What they were at the last trip whose number is a power of two. That finds a cycle of any length.
    seen: Option<Vec<Array>>,
}

impl Watch {
    /// Notes that the loop `op` begins another trip.
    pub fn trip(&mut self, code: &Code, op: OpId, carried: &[Datum]) -> Result<(), Stop> {
        self.trips += 1;
        if self.trips == FIRST_WATCHED_TRIP {
            self.deciding = deciding(code, op);
        }
        let Some(deciding) = &self.deciding else { return Ok(()) };
        let now = deciding.iter().map(|&at| match carried.get(at) {
            Some(Datum::Array(array)) => Some(array),
            _ => None,
        });
        if self.seen.as_ref().is_some_and(|seen| now.clone().eq(seen.iter().map(Some))) {
            return Err(Stop::Endless(None));
        } else if self.trips.is_power_of_two() {
            self.seen = now.map(Option::<&Array>::cloned).collect();
        }
        Ok(())
    }
}

/// The carried values that the condition depends on, in this trip or a later one. `None` if it depends on memory too,
/// or on anything but arithmetic.
fn deciding(code: &Code, op: OpId) -> Option<Vec<usize>> {
    let ir = code.ir;
    let block = |region: usize| match ir[*ir[op].regions.get(region)?].blocks[..] {
        [block] => Some((block, &ir[*ir[block].ops.last()?].operands)),
        _ => None,
    };
    let ((head, passed), (body, yielded)) = (block(0)?, block(1)?);
    let positions: FxHashMap<Value, usize> =
        [head, body].iter().flat_map(|&block| ir[block].arguments.iter().copied().zip(0..)).collect();
    let (mut places, mut pending, mut visited) = (Vec::new(), vec![*passed.first()?], FxHashSet::default());
    while let Some(value) = pending.pop() {
        if ![head, body].contains(&ir.home(value)) || !visited.insert(value) {
            continue;
        }
        match ir[value].def {
            Def::Argument(block) => {
                let at = positions[&value];
                places.extend((block == head).then_some(at));
                pending.push(*if block == head { yielded.get(at) } else { passed.get(at + 1) }?);
            }
            Def::Result(maker) => {
                let computes = match code.opaque(maker) {
                    Some(opaque) => matches!(opaque.role, Role::Index(_)),
                    None => !matches!(*ir[maker].op, Op::Masked(_)),
                };
                let operands = &ir[maker].operands;
                if !computes || operands.iter().any(|&it| code.ty(it).is_some_and(|ty| ty.memory().is_some()))
                {
                    return None;
                }
                pending.extend(operands);
            }
        }
    }
    Some(places)
}
