//! Makes one op of a `vector.mask` and the modelled op inside it.

use std::sync::Arc;

use super::opaque::{HeaderName, OpenOp, Role};
use super::scope::Mention;
use super::{Reader, Result};
use crate::ir::{Masked, Op, OpId, Operation};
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
    pub(super) fn merge_mask(&mut self, op: &OpenOp, annotations: &str) {
        let Some((masked, mentions)) = self.mask_contents(op) else { return };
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

        ir[op.id].regions = Default::default();
        ir[op.id].op = Arc::new(Op::Masked(Arc::new(masked)));
        self.annotate(op.id, annotations);
    }

    /// What the region of a mask does, and the operands that it mentions.
    fn mask_contents(&mut self, op: &OpenOp) -> Option<(Masked, Vec<Mention>)> {
        let (ir, operands) = (&self.ir, self.header.len() - op.first_name);
        let results = ir[op.id].results;
        let [region] = ir[op.id].regions[..] else { return None };
        let is_plain = |inner: &Operation| inner.regions.is_empty() && !inner.annotated;
        let inside = match ir[region].blocks[..] {
            [] => &[][..],
            [block] if ir[block].arguments.is_empty() && ir[block].successors.is_empty() => &ir[block].ops,
            _ => return None,
        };
        if !(1..=2).contains(&operands)
            || !inside.iter().all(|&inner| is_plain(&ir[inner]))
            || self.scope.has_forward_since(op.began)
        {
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
        let yields_them = terminator.is_none_or(|last| ir[last].operands[..] == yielded[..]);
        let types_agree = yielded.len() == results.len()
            && yielded
                .iter()
                .zip(results.iter())
                .all(|(&value, result)| ir[value].ty.is_none_or(|ty| Some(ty) == ir[result].ty));
        if !yields_them || !types_agree {
            return None;
        }
        let masked = Masked { op: inner.map(|inner| Op::clone(&ir[inner].op)), passthru: operands == 2 };
        let yielded_type = results.get(0).and_then(|result| ir[result].ty);
        let uses =
            inner.or(terminator).map(|user| self.source.uses_of(ir, user).to_vec()).unwrap_or_default();
        let after = self.cursor.clone();
        let mentions = uses.into_iter().map(|used| {
            self.cursor = Cursor::new(self.text, used.extent.start as usize);
            Some(Mention { ty: self.ir[used.value].ty.or(yielded_type), ..self.mention().ok()? })
        });
        let mentions = mentions.collect::<Option<_>>();
        self.cursor = after;
        Some((masked, mentions?))
    }

    fn is_bare_yield(&self, op: OpId) -> bool {
        let text = self.source.ops[op.index()];
        let text = &self.text[text.name as usize..text.location as usize];
        Cursor::new(text, 0).slice().trim_matches('"') == "vector.yield" && !text.contains('{')
    }
}
