//! A run on a mirror, and its edits.

use lanefold::Threads;
use lanefold::mirror::{Edit, Mirror};

use crate::canonicalizer::LanefoldCanonicalizer;
use crate::error::LanefoldError;
use crate::mirror::{
    LANEFOLD_NONE, LanefoldBlock, LanefoldKind, LanefoldMirror, LanefoldOp, LanefoldType, LanefoldValue,
    answer,
};
use crate::pointers::{Owning, input};
use crate::report::{self, LanefoldFired, LanefoldReport};

/// One change to the compiler's IR. What it makes takes the next free handles.
#[repr(C)]
#[expect(dead_code, reason = "C reads the fields")]
pub enum LanefoldEdit {
    /// Makes an op, with results and empty regions.
    AddOp {
        /// The block that it goes in.
        block: LanefoldBlock,
        /// The op that it follows. With `LANEFOLD_NONE`, it goes first.
        after: LanefoldOp,
        /// What it is.
        kind: LanefoldKind,
        /// The op of the input whose location it takes.
        like: LanefoldOp,
        /// Its operands. A later edit sets those that are `LANEFOLD_NONE`.
        operands: *const LanefoldValue,
        /// Their number.
        operand_count: usize,
        /// The types of its results.
        results: *const LanefoldType,
        /// Their number.
        result_count: usize,
        /// The blocks that it can branch to.
        successors: *const LanefoldBlock,
        /// Their number.
        successor_count: usize,
        /// The number of its regions.
        region_count: usize,
    },
    /// Makes a block, with arguments, at the end of a region.
    AddBlock {
        /// The op that has the region.
        op: LanefoldOp,
        /// The number of the region.
        region: usize,
        /// The types of its arguments.
        arguments: *const LanefoldType,
        /// For each argument, the value of the input whose location it takes.
        like: *const LanefoldValue,
        /// Their number.
        argument_count: usize,
    },
    /// Replaces an operand.
    SetOperand {
        /// The op that has it.
        op: LanefoldOp,
        /// Its number.
        index: usize,
        /// Its new value.
        value: LanefoldValue,
    },
    /// Removes ops, with all that they hold. Removals come last. Only ops that go too may still use their results.
    Erase {
        /// The ops.
        ops: *const LanefoldOp,
        /// Their number.
        op_count: usize,
    },
    /// Gives a block of the input one more argument, after those that it has.
    AddArgument {
        /// The block.
        block: LanefoldBlock,
        /// The type of the argument.
        ty: LanefoldType,
        /// The value of the input whose location it takes.
        like: LanefoldValue,
    },
    /// Moves an op, with all that it holds.
    MoveOp {
        /// The op.
        op: LanefoldOp,
        /// The block that it goes in.
        block: LanefoldBlock,
        /// The op that it follows. With `LANEFOLD_NONE`, it goes first.
        after: LanefoldOp,
    },
    /// Moves the blocks of each region of an op to the same region of a new one, which stands in for it.
    MoveRegions {
        /// The op that has them.
        from: LanefoldOp,
        /// The op that gets them.
        to: LanefoldOp,
    },
    /// Removes a block argument that has no uses left.
    EraseArgument {
        /// The argument.
        value: LanefoldValue,
    },
    /// Removes a block that has no ops and no uses left.
    EraseBlock {
        /// The block.
        block: LanefoldBlock,
    },
}

/// The result of a run on a mirror.
#[repr(C)]
pub struct LanefoldEdits {
    /// The edits, in the order in which to make them. The IR is valid again after the last.
    pub items: *const LanefoldEdit,
    /// Their number.
    pub count: usize,
    /// What the run did.
    pub report: LanefoldReport,
}

type OwnedEdits = Owning<LanefoldEdits, (Vec<LanefoldEdit>, Vec<Edit>, Vec<LanefoldFired>)>;

/// Canonicalizes the ops of a mirror, and then forgets them, also if they are refused. The edits are for
/// `lanefold_edits_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_mirror_run(
    mirror: *mut LanefoldMirror,
    canonicalizer: *const LanefoldCanonicalizer,
    threads: usize,
    edits: *mut *mut LanefoldEdits,
) -> *mut LanefoldError {
    let run = |mirror: &mut Mirror| {
        let canonicalizer = unsafe { input(canonicalizer, "canonicalizer") }?;
        let (edits, report) = mirror.run(&canonicalizer.0, Threads::at_most(threads))?;
        let (views, (report, fired)): (Vec<_>, _) =
            (edits.iter().map(view).collect(), report::convert(&report));
        let all = LanefoldEdits { items: views.as_ptr(), count: views.len(), report };
        Ok(OwnedEdits::into_view(all, (views, edits, fired)))
    };
    unsafe { answer(mirror, edits, run) }
}

/// Frees the edits of a run. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_edits_free(edits: *mut LanefoldEdits) {
    unsafe { OwnedEdits::free(edits) }
}

fn view(edit: &Edit) -> LanefoldEdit {
    match *edit {
        Edit::AddOp { block, after, kind, like, ref operands, ref results, ref successors, regions } => {
            LanefoldEdit::AddOp {
                block: block.0,
                after: after.map_or(LANEFOLD_NONE, |op| op.0),
                kind: kind.0,
                like: like.0,
                operands: operands.as_ptr().cast(),
                operand_count: operands.len(),
                results: results.as_ptr().cast(),
                result_count: results.len(),
                successors: successors.as_ptr().cast(),
                successor_count: successors.len(),
                region_count: regions,
            }
        }
        Edit::AddBlock { op, region, ref arguments, ref like } => LanefoldEdit::AddBlock {
            op: op.0,
            region,
            arguments: arguments.as_ptr().cast(),
            like: like.as_ptr().cast(),
            argument_count: arguments.len(),
        },
        Edit::SetOperand { op, index, value } => LanefoldEdit::SetOperand { op: op.0, index, value: value.0 },
        Edit::Erase(ref ops) => LanefoldEdit::Erase { ops: ops.as_ptr().cast(), op_count: ops.len() },
        Edit::AddArgument { block, ty, like } => {
            LanefoldEdit::AddArgument { block: block.0, ty: ty.0, like: like.0 }
        }
        Edit::MoveOp { op, block, after } => {
            LanefoldEdit::MoveOp { op: op.0, block: block.0, after: after.map_or(LANEFOLD_NONE, |op| op.0) }
        }
        Edit::MoveRegions { from, to } => LanefoldEdit::MoveRegions { from: from.0, to: to.0 },
        Edit::EraseArgument(value) => LanefoldEdit::EraseArgument { value: value.0 },
        Edit::EraseBlock(block) => LanefoldEdit::EraseBlock { block: block.0 },
    }
}
