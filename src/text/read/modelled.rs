//! Reads a modelled op, in either form, and adds it to the module.

use std::sync::Arc;

use super::attributes::{Attributes, Place};
use super::opaque::require_result_count;
use super::scope::Reference;
use super::types::{has_spellings, is_foreign, outline};
use super::{Failure, Head, Reader, Result};
use crate::ir::{Function, MemoryKind, Op, OpId, Share, Type, TypeKind};
use crate::ops;
use crate::text::token::{Cursor, Token};

/// The operands and result types of the op that is being read. Nothing else changes until all of the
/// op is read, so it can still be read again as opaque.
#[derive(Default)]
pub struct Draft {
    pub operands: Vec<Reference>,
    pub results: Vec<Type>,
}

/// The rest of an op whose [`Draft`] is complete.
pub struct Drafted {
    op: Arc<Op>,
    location: usize,
    discardable: String,
}

impl Draft {
    pub fn operand_type(&self, operand: usize) -> Option<Type> {
        self.operands.get(operand)?.ty
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        self.operands.iter().filter_map(|operand| operand.ty).chain(self.results.iter().copied())
    }

    /// Fails if MLIR may take `op` on types that the IR does not.
    pub fn require_modelled_types(&self, op: &Op) -> Result {
        let is_tensor = |ty: Type| ty.memory().is_some_and(|memory| memory.kind == MemoryKind::Tensor);
        let is_modelled = match op {
            Op::Lanewise(lanewise) if lanewise.function == Function::Select => {
                !self.types().any(|ty| is_tensor(ty) || ty.as_ref().starts_with("tensor<*"))
            }
            Op::Lanewise(_) => !self.types().any(is_foreign),
            Op::Cast(_) | Op::Dim(_) => !self.types().any(|ty| matches!(ty.kind(), TypeKind::Other(_))),
            _ => true,
        };
        if is_modelled { Ok(()) } else { Err(Failure::UNMODELLED) }
    }

    /// Whether `op` breaks its type rule only in parts of its types that we do not interpret.
    pub fn is_in_doubt(&self, op: &Op) -> bool {
        let fits = |types: Vec<Type>| {
            let (operands, results) = types.split_at(types.len() - self.results.len());
            ops::check(op, operands, results).is_ok()
        };
        self.types().any(has_spellings)
            && !fits(self.types().collect())
            && fits(self.types().map(outline).collect())
    }
}

impl Reader<'_> {
    /// Reads on from the name of an op of the kind `blank`.
    pub(super) fn modelled(&mut self, head: &Head, blank: &'static Op) -> Result {
        let ahead = self.ahead.as_mut().filter(|ahead| ahead.aliases == self.source.aliases.len());
        let Drafted { op, location, discardable } =
            match ahead.and_then(|ahead| ahead.take(head.name_extent.start, &mut self.draft)) {
                Some((drafted, after)) if require_result_count(head, self.draft.results.len()).is_ok() => {
                    self.cursor = after.within(self.text);
                    drafted
                }
                _ => self.draft_op(head, blank)?,
            };
        let draft = std::mem::take(&mut self.draft);
        let id = self.begin_op(head, op, draft.results.iter().copied().map(Some))?;
        for &operand in &draft.operands {
            let mention = self.look_up(operand);
            self.add_operand(id, mention)?;
        }
        if head.result_count < draft.results.len() {
            self.source.unnamed.push(id);
        }
        self.draft = draft;
        self.annotate(id, &discardable);
        self.end_op(head, id, location)
    }

    /// Reads the op into the draft. Of all the text before it, this depends on the aliases alone.
    #[inline]
    pub(super) fn draft_op(&mut self, head: &Head, blank: &'static Op) -> Result<Drafted> {
        self.draft.operands.clear();
        self.draft.results.clear();
        let mut attributes = Attributes::default();
        let op = if head.is_generic {
            self.generic_form(head, blank, &mut attributes)?
        } else {
            self.custom_form(head, blank, &mut attributes)?
        };
        require_result_count(head, self.draft.results.len())?;
        let location = self.skip_location()?;
        let op = if self.draft.is_in_doubt(&op) { Op::Opaque } else { op };
        Ok(Drafted { op: op.share(&mut self.ir), location, discardable: attributes.discardable })
    }

    #[inline]
    pub(super) fn annotate(&mut self, op: OpId, discardable: &str) {
        if !discardable.is_empty() {
            self.ir[op].annotated = true;
            self.source.annotations.insert(op, discardable.into());
        }
    }

    #[inline]
    pub(super) fn operand(&mut self, ty: Option<Type>) -> Result {
        let mut reference = self.reference()?;
        reference.ty = ty;
        self.draft.operands.push(reference);
        Ok(())
    }

    fn generic_form(&mut self, head: &Head, blank: &'static Op, attributes: &mut Attributes) -> Result<Op> {
        self.expect(Token::OpenParen, "`(` and the operands")?;
        self.list_until(Token::CloseParen, |this| this.operand(None))?;
        if self.cursor.eat(Token::Less) {
            self.through_alias(|this| this.dictionary(blank, Place::Properties, attributes))?;
            self.expect(Token::Greater, "`>` after the properties")?;
        }
        if self.cursor.token == Token::OpenBrace {
            self.dictionary(blank, Place::Dictionary, attributes)?;
        }
        let mut typed = 0;
        let start = self.signature(
            |this, ty| {
                if let Some(operand) = this.draft.operands.get_mut(typed) {
                    operand.ty = Some(ty);
                }
                typed += 1;
            },
            |this, ty| this.draft.results.push(ty),
        )?;
        self.require_type_count(start, typed, self.draft.operands.len())?;
        self.draft.require_modelled_types(blank)?;
        attributes.complete(blank, &self.draft, head).map_err(|refusal| refusal.at(head, self.cursor.passed))
    }

    /// Reads the `: (types) -> types` that ends the generic form, and returns where it starts.
    pub(super) fn signature(
        &mut self,
        mut operand: impl FnMut(&mut Self, Type),
        result: impl FnMut(&mut Self, Type),
    ) -> Result<usize> {
        self.expect(Token::Colon, "`:` and the type of the operation")?;
        let start = self.cursor.start();
        let alias = (self.cursor.token == Token::Bang).then(|| self.source.aliases.get(self.cursor.slice()));
        let after_alias = alias.flatten().copied().map(|alias| {
            let inside = Cursor::new(self.text, alias.start as usize);
            std::mem::replace(&mut self.cursor, inside).next()
        });
        self.expect(Token::OpenParen, "`(` and the types of the operands")?;
        self.list_until(Token::CloseParen, |this| this.ty().map(|ty| operand(this, ty)))?;
        self.expect(Token::Arrow, "`->` and the types of the results")?;
        self.result_types(result)?;
        if let Some(after) = after_alias {
            self.cursor = after;
        }
        Ok(start)
    }

    pub(super) fn require_type_count(&self, start: usize, types: usize, operands: usize) -> Result {
        if types == operands {
            return Ok(());
        }
        Err(Failure::syntax(
            start..self.cursor.passed,
            format!("there are {types} types for {operands} operands"),
        ))
    }
}
