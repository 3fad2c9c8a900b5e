//! What crosses islands: values that loops and branches pass on, memory, and opaque ops that have no effect.
//!
//! Its steps work on the IR between two rounds of the e-graphs, for any front end that gives its ops their
//! [roles](crate::ir::Role). They note what they touch, so that the next round takes only those islands.

mod addresses;
mod branches;
mod carried;
mod editor;
mod junctions;
mod loops;
mod memory;
mod pure;
mod redundant;
mod regions;
mod unused;

use self::junctions::Junctions;
use super::extract::Log;
use super::islands::Touched;
use super::options::Options;
use crate::ir::{Effect, Ir, Op, OpId, Order, Role};

pub use addresses::{Address, Addresses, Indices, Located, base_operand, is_plain_access};
pub use carried::choose_carried_layouts;
pub use editor::{Editor, Place};
pub use loops::{Carried, Loop, Trips};

/// The steps take at most this many turns, which keeps the time linear in the input.
const MAX_TURNS: usize = 32;

/// Whether any step could apply to a module.
pub fn may_apply(ir: &Ir) -> bool {
    let is_access = |op: OpId| *ir[op].op != Op::Opaque && ir.effect(op) != Effect::Pure;
    (0..ir.ops.len()).map(OpId::new).any(|op| ir[op].role != Role::Unknown || is_access(op))
}

/// Merges equal pure ops and loads, and forwards stores, which can save the e-graphs a round.
pub fn merge(ir: &mut Ir, order: &Order, options: &Options, touched: &mut Touched, log: &mut Log) {
    let mut editor = Editor::new(ir, options, touched, log);
    merge_in_order(&mut editor, order);
    editor.finish();
}

/// Takes every step but the choice of layouts, until none applies. Returns the junctions if none did.
pub fn simplify(
    ir: &mut Ir,
    options: &Options,
    touched: &mut Touched,
    log: &mut Log,
) -> Option<(Order, Junctions)> {
    let steps: [fn(&mut Editor, &Order, &Junctions); 5] = [
        regions::inline,
        branches::fold,
        redundant::remove,
        |editor, order, _| merge_in_order(editor, order),
        unused::remove,
    ];
    for turn in 0..MAX_TURNS {
        let order = Order::new(ir);
        let junctions = Junctions::new(ir, &order);
        let mut editor = Editor::new(ir, options, touched, log);
        // A change outdates the order and the junctions.
        for step in steps {
            if !editor.has_changed() {
                step(&mut editor, &order, &junctions);
            }
        }
        if !editor.finish() {
            return (turn == 0).then_some((order, junctions));
        }
    }
    None
}

/// One walk serves both, as equal addresses make equal loads, and those make equal addresses.
fn merge_in_order(editor: &mut Editor, order: &Order) {
    let (mut twins, mut contents) = (pure::Twins::default(), memory::Contents::new(editor.ir, order));
    for &op in &order.ops {
        editor.update_operands(op);
        twins.visit(editor, order, op);
        contents.iter_mut().for_each(|contents| contents.visit(editor, order, op));
    }
}
