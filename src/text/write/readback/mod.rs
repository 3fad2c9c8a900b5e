//! Makes a splice read back as it was meant, by MLIR and by us.
//!
//! Text that no edit touches reads as it did, so only what the edits write is checked, and where they
//! write it. A check that fails is mended by another spelling of the same program:
//!
//! | What would be misread | How it is written |
//! |---|---|
//! | A use before its definition, whose name an earlier definition could capture | The value gets a new name. |
//! | `%p#1` beside another `%p` in affine subscripts | Each value of `%p` gets its own name. |
//! | A dimension that has become the same value as a symbol | As `symbol(%x)`. |
//! | An op in unknown syntax that could go on into its new neighbour | A location or a dead op comes between them. |
//!
//! Where no spelling would do, the reader has had the old op [kept](crate::ir::Operation::kept).

mod seams;
mod subscripts;

use rustc_hash::FxHashSet;

use super::names::Names;
use super::plan::{Change, Plan};
use super::reshaped::List;
use crate::ir::{Def, Ir, OpId, Origin, Value};
use crate::text::Source;
use crate::text::token::{Cursor, Token};

pub use seams::{Seam, mend_seams};

/// The operands that are written `symbol(%x)`, by their op and number.
pub type Symbols = FxHashSet<(OpId, u32)>;

/// Checks each operand that `plan` writes, and adds the edits that mend those which would be misread.
pub fn mend_names(ir: &Ir, source: &Source, plan: &mut Plan, names: &mut Names) -> Symbols {
    let mut mender = Mender { ir, source, names, symbols: Symbols::default(), renamed: Vec::new() };
    let (mut pending, mut checked) = (Vec::new(), FxHashSet::default());
    for edit in &plan.edits {
        match edit.change {
            Change::Respell { user, operand } => {
                mender.check_use(ir[user].operands[operand as usize], edit.at);
                if source.ops[user.index()].has_subscripts && checked.insert(user) {
                    mender.check_subscripts(user, edit.at);
                }
            }
            Change::Insert(op) | Change::Append { op, .. } => pending.push(op),
            Change::Rewrite { op, list, .. } if !matches!(list, List::Arguments(_) | List::Results) => {
                ir[op].operands.iter().for_each(|&value| mender.check_use(value, edit.at))
            }
            _ => {}
        }
        while let Some(op) = pending.pop() {
            ir[op].operands.iter().for_each(|&value| mender.check_use(value, edit.at));
            if let Origin::CopyOf(original) = ir[op].origin {
                if source.ops[original.index()].has_subscripts {
                    mender.check_subscripts(op, edit.at);
                }
                let blocks = ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
                pending.extend(blocks.flat_map(|&block| &ir[block].ops));
            }
        }
    }
    if !(mender.renamed.is_empty() && mender.symbols.is_empty()) {
        mender.respell(plan);
    }
    mender.symbols
}

struct Mender<'m, 'a> {
    ir: &'m Ir,
    source: &'m Source,
    names: &'m mut Names<'a>,
    symbols: Symbols,
    /// The first value of each name that has changed.
    renamed: Vec<Value>,
}

impl Mender<'_, '_> {
    /// A name that is in scope is never defined again where we write it. One that is not yet defined goes to
    /// whichever definition is in scope or comes next, in any region.
    #[inline]
    fn check_use(&mut self, value: Value, at: u32) {
        if self.names.is_late_namesake(value, at) {
            self.rename(value, at);
        }
    }

    fn rename(&mut self, value: Value, at: u32) {
        self.renamed.extend(self.names.rename(value, at));
    }

    /// Adds the edits for the input's own text, wherever it has a name that has changed.
    fn respell(&mut self, plan: &mut Plan) {
        let (ir, source) = (self.ir, self.source);
        for &value in &self.renamed {
            if let Some(name) =
                source.values.get(value.index()).map(|text| text.name).filter(|it| !it.is_empty())
            {
                let mut cursor = Cursor::new(&source.text, name.end as usize);
                let has_count = matches!(ir[value].def, Def::Result(_))
                    && cursor.eat(Token::Colon)
                    && cursor.eat(Token::Int);
                let end = if has_count { cursor.passed as u32 } else { name.end };
                plan.push(name.start, Change::Rename { end, value });
            }
        }
        for value in (0..source.values.len()).map(Value::new) {
            ir[value].named_after.into_iter().for_each(|outer| self.names.follow(value, outer));
        }
        for user in (0..source.ops.len()).map(OpId::new) {
            let uses = if plan.is_live[user.index()] { source.uses_of(ir, user) } else { &[] };
            for (operand, (used, &value)) in (0..).zip(uses.iter().zip(&ir[user].operands)) {
                if used.value == value
                    && (self.names.is_renamed(value) || self.symbols.contains(&(user, operand)))
                {
                    plan.push(used.extent.start, Change::Respell { user, operand });
                }
            }
        }
        plan.sort();
        plan.drop_covered_renames();
    }
}
