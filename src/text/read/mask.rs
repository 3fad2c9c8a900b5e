//! Makes one op of a `vector.mask` and the modelled op inside it.

use std::sync::Arc;

use super::opaque::{HeaderName, OpenOp, Role};
use super::scope::Mention;
use super::{Reader, Result};
use crate::ir::{Masked, Op, OpId, Operation, Type};
use crate::text::source::ValueText;
use crate::text::token::{Cursor, Token};

impl<'a> Reader<'a> {
    /// Reads the custom form on from the end of the region: `{attributes} : type -> types`.
    pub(super) fn mask_rest(&mut self, op: OpenOp<'a>) -> Result {
        let annotations = self.skip_dictionary()?;
        self.expect(Token::Colon, "`:` and the type of the mask")?;
        let mask = self.ty()?;
        let mut results = Vec::new();
        if self.cursor.eat(Token::Arrow) {
            self.result_types(|_, ty| results.push(ty))?;
        }
        for (name, ty) in self.header[op.first_name..].iter_mut().zip([Some(mask), results.first().copied()])
        {
            name.mention.ty = ty;
        }
        self.end_typed(op, &results, annotations)
    }

    /// Turns the mask that has just been read into an [`Op::Masked`], if that can stand for it.
    pub(super) fn merge_mask(&mut self, op: &OpenOp, results: &[Type], annotations: &str) {
        let Some((masked, mentions)) = self.mask_contents(op, results) else { return };
        self.scope.stop_waiting(op.began);
        self.header.extend(mentions.into_iter().map(|mention| HeaderName { mention, role: Role::Operand }));

        // The region's contents are the latest of everything.
        let (ir, source) = (&mut self.ir, &mut self.source);
        let (ops, region) = (op.id.index() + 1, ir[op.id].regions[0]);
        if let Some(first) = source.ops.get(ops) {
            source.uses.truncate(first.first_use as usize);
        }
        let inner_values: usize = ir.ops[ops..].iter().map(|inner| inner.results.len()).sum();
        source.unnamed.pop_if(|unnamed| unnamed.index() >= ops);
        source.ops.truncate(ops);
        source.values.truncate(ir.values.len() - inner_values);
        source.blocks.truncate(ir.blocks.len() - ir[region].blocks.len());
        source.regions.pop();
        ir.ops.truncate(ops);
        ir.values.truncate(source.values.len());
        ir.blocks.truncate(source.blocks.len());
        ir.regions.pop();

        if op.head.result_count < results.len() {
            ir[op.id].results = ir.make_results(op.id, results.iter().copied().map(Some));
            source.values.resize(ir.values.len(), ValueText::UNNAMED);
            source.unnamed.push(op.id);
            source.has_outer_values |= !self.frame.is_in_function;
        }
        ir[op.id].regions = Default::default();
        ir[op.id].op = Arc::new(Op::Masked(Arc::new(masked)));
        self.annotate(op.id, annotations);
    }

    /// What the region of a mask does, and the operands that it mentions.
    fn mask_contents(&mut self, op: &OpenOp, results: &[Type]) -> Option<(Masked, Vec<Mention>)> {
        let (ir, operands) = (&self.ir, self.header.len() - op.first_name);
        let [region] = ir[op.id].regions[..] else { return None };
        let is_plain = |inner: &Operation| inner.regions.is_empty() && !inner.annotated;
        let inside = match ir[region].blocks[..] {
            [] => &[][..],
            [block] if ir[block].arguments.is_empty() && ir[block].successors.is_empty() => &ir[block].ops,
            _ => return None,
        };
        if !(1..=2).contains(&operands) || !inside.iter().all(|&inner| is_plain(&ir[inner])) {
            return None;
        }
        let (body, terminator) = match inside.split_last() {
            Some((&last, body)) if self.is_bare_yield(last) => (body, Some(last)),
            _ => (inside, None),
        };
        let (inner, yielded) = match *body {
            [] if results.len() <= 1 => {
                (None, terminator.map(|last| ir[last].operands.to_vec()).unwrap_or_default())
            }
            [inner] if !matches!(*ir[inner].op, Op::Opaque | Op::Masked(_)) => {
                (Some(inner), ir[inner].results.iter().collect())
            }
            _ => return None,
        };
        if yielded.len() != results.len()
            || terminator.is_some_and(|last| ir[last].operands[..] != yielded[..])
        {
            return None;
        }
        let masked = Masked { op: inner.map(|inner| Op::clone(&ir[inner].op)), passthru: operands == 2 };
        let mentions = self.mentions_of(inner.or(terminator), op, results.first().copied())?;
        let types_agree = match inner {
            Some(_) => yielded.iter().zip(results).all(|(&value, &ty)| self.ir[value].ty == Some(ty)),
            None => mentions.iter().zip(results).all(|(mention, &ty)| mention.ty == Some(ty)),
        };
        types_agree.then_some((masked, mentions))
    }

    /// The operands of `user`, the one op in `mask` that may have any from outside. One without a type is `yielded`.
    fn mentions_of(
        &mut self,
        user: Option<OpId>,
        mask: &OpenOp,
        yielded: Option<Type>,
    ) -> Option<Vec<Mention>> {
        let mut awaited = self.scope.awaited_by(user, mask.began)?.into_iter().peekable();
        let uses = user.map(|user| self.source.uses_of(&self.ir, user).to_vec()).unwrap_or_default();
        let after = self.cursor.clone();
        let mentions = uses.into_iter().map(|used| {
            let mention =
                awaited.next_if(|mention| mention.extent.start == used.extent.start).or_else(|| {
                    self.cursor = Cursor::new(self.text, used.extent.start as usize);
                    Some(Mention { ty: self.ir[used.value].ty, ..self.mention().ok()? })
                })?;
            Some(Mention { ty: mention.ty.or(yielded), ..mention })
        });
        let mentions = mentions.collect();
        self.cursor = after;
        mentions
    }

    fn is_bare_yield(&self, op: OpId) -> bool {
        let text = self.source.ops[op.index()];
        let text = &self.text[text.name as usize..text.location as usize];
        Cursor::new(text, 0).slice().trim_matches('"') == "vector.yield" && !text.contains('{')
    }
}
