//! Reads the custom form of a modelled op, and works out the types that it leaves unsaid.

use super::attributes::{Attributes, Place};
use super::{Failure, Head, Reader, Result};
use crate::ir::{Combiner, Function, Ints, MemoryKind, Op, Position, Signature, Type};
use crate::ops::{self, Dims};
use crate::text::syntax::{self, Part};
use crate::text::token::Token;

impl Reader<'_> {
    pub(super) fn custom_form(
        &mut self,
        head: &Head,
        blank: &'static Op,
        attributes: &mut Attributes,
    ) -> Result<Op> {
        let is_of_llvm = matches!(blank, Op::Constant(_)) && super::is_of_llvm(head.name);
        for &part in if is_of_llvm { syntax::LLVM_CONSTANT } else { syntax::format(blank) } {
            self.part(part, blank, attributes)?;
        }
        if self.draft.results.is_empty() {
            self.draft.results.extend(attributes.value.as_ref().map(|&(_, ty)| ty));
        }
        self.draft.require_modelled_types(blank)?;
        let op = attributes.complete(blank, &self.draft, head);
        let op = op.map_err(|refusal| refusal.at(head, self.cursor.passed))?;
        self.infer_types(head, &op)?;
        Ok(op)
    }

    #[inline]
    fn part(&mut self, part: Part, blank: &'static Op, attributes: &mut Attributes) -> Result {
        match part {
            Part::Operand => self.operand(None)?,
            Part::Operands => {
                self.operand(None)?;
                while self.cursor.eat(Token::Comma) {
                    self.operand(None)?;
                }
            }
            Part::Optional => {
                if self.cursor.eat(Token::Comma) {
                    attributes.has_optional = true;
                    self.operand(None)?;
                }
            }
            Part::Indices => self.bracketed(|this| this.operand(Some(this.index)))?,
            Part::Mixed => {
                let position = attributes.list.insert(Ints::new());
                self.bracketed(|this| {
                    let is_dynamic = this.cursor.token == Token::Value;
                    position.push(if is_dynamic { Position::DYNAMIC } else { this.integer()? });
                    if is_dynamic { this.operand(Some(this.index)) } else { Ok(()) }
                })?;
            }
            Part::List => {
                self.expect(Token::OpenBracket, "`[`")?;
                attributes.list = Some(self.integers_until(Token::CloseBracket)?);
            }
            Part::Kind => attributes.kind = Some(self.kind()?),
            Part::Predicate => attributes.predicate = Some(self.predicate(blank)?),
            Part::Flags => self.flags(blank, attributes)?,
            Part::Literal => {
                attributes.value = Some(self.through_alias(Self::constant)?);
            }
            Part::Mapping => {
                attributes.linear_map = Some(self.aliased_linear_map()?);
                self.expect(Token::OpenParen, "`(` and the dimensions")?;
                self.list_until(Token::CloseParen, |this| this.operand(Some(this.index)))?;
                if self.cursor.token == Token::OpenBracket {
                    self.bracketed(|this| this.operand(Some(this.index)))?;
                }
            }
            Part::Traits => {
                self.through_alias(|this| this.dictionary(blank, Place::Dictionary, attributes))?
            }
            Part::Attributes => {
                if self.cursor.token == Token::OpenBrace {
                    self.dictionary(blank, Place::Dictionary, attributes)?;
                }
                // `ub.poison <value>`, or a later MLIR's `<{name = value}>` or `name = value`.
                let token = self.cursor.token;
                let is_setting = token == Token::Word && !matches!(blank, Op::Vscale | Op::Affine(..));
                if token == Token::Less || is_setting && self.cursor.next().token == Token::Equal {
                    return Err(Failure::UNMODELLED);
                }
            }
            Part::Type(operand) => self.operand_type(operand)?,
            Part::TypeFromEnd(back) => self.operand_type(self.draft.operands.len() - 1 - back)?,
            Part::ConditionType => {
                let at_type = self.cursor.clone();
                let ty = self.ty()?;
                let is_written = self.cursor.eat(Token::Comma);
                self.draft.operands[0].ty = Some(if is_written { ty } else { Type::int(1) });
                if !is_written {
                    self.cursor = at_type;
                }
            }
            Part::SpareTypes => {
                while self.cursor.eat(Token::Comma) {
                    self.ty()?;
                }
            }
            Part::OptionalResultType if !self.cursor.eat(Token::Arrow) => {}
            Part::ResultType | Part::OptionalResultType => {
                let ty = self.ty()?;
                self.draft.results.push(ty);
            }
            Part::Sign(token, text) if !self.cursor.eat(token) => {
                return Err(self.expected(&format!("`{}`", text.trim())));
            }
            Part::Keyword(word) => self.expect_word(word)?,
            Part::Sign(..) | Part::FlatLayout | Part::Space => {}
        }
        Ok(())
    }

    #[inline]
    fn operand_type(&mut self, operand: usize) -> Result {
        self.draft.operands[operand].ty = Some(self.ty()?);
        Ok(())
    }

    fn kind(&mut self) -> Result<Combiner> {
        if !self.cursor.eat(Token::Less) {
            return self.through_alias(Self::kind_attribute);
        }
        let kind = Combiner::ALL.into_iter().find(|kind| self.cursor.is_word(kind.name()));
        let kind = kind.ok_or_else(|| self.expected("a combining kind"))?;
        self.cursor.bump();
        self.expect(Token::Greater, "`>`")?;
        Ok(kind)
    }

    fn predicate(&mut self, blank: &Op) -> Result<u8> {
        let function = if let Op::Lanewise(lanewise) = blank { lanewise.function } else { Function::CmpI };
        let word = self.cursor.slice().trim_matches('"');
        let number = syntax::predicates(function).iter().position(|&name| name == word);
        let number = number.ok_or_else(|| self.expected("a predicate"))?;
        self.cursor.bump();
        Ok(number as u8)
    }

    /// A flag that the op does not have in MLIR 22 may be one that it has gained since.
    #[inline]
    fn flags(&mut self, blank: &Op, attributes: &mut Attributes) -> Result {
        while self.cursor.token == Token::Word {
            let word = self.cursor.slice();
            let rounding = syntax::ROUNDING.iter().position(|&mode| mode == word);
            let name = match word {
                "exact" => "isExact",
                "overflow" => "overflowFlags",
                _ if rounding.is_some() => "roundingmode",
                _ => word,
            };
            if !super::attributes::is_flag(blank, name) {
                return Err(Failure::UNMODELLED);
            }
            self.cursor.bump();
            match word {
                "exact" => attributes.flags.exact = true,
                "overflow" | "fastmath" => {
                    let start = self.cursor.start();
                    if self.cursor.token != Token::Less {
                        return Err(Failure::UNMODELLED);
                    }
                    self.skip_angled()?;
                    attributes
                        .set_flags(word, super::attributes::words(&self.text[start..self.cursor.passed]))?;
                }
                _ => attributes.flags.rounding = Some(rounding.ok_or(Failure::UNMODELLED)? as u8),
            }
        }
        Ok(())
    }

    fn infer_types(&mut self, head: &Head, op: &Op) -> Result {
        let draft = &self.draft;
        let first = draft.operand_type(0).unwrap_or(self.index);
        let second = draft.operand_type(1).unwrap_or(self.index);
        let written = draft.results.first().copied().unwrap_or(first);
        let mask_for =
            |transfer, vector| Type::vector(&ops::transfer_mask_dims(transfer, vector), Type::int(1));

        // The type of the operands that have none yet, and the results that the text does not give.
        let (rest, result, count) = match op {
            Op::Insert(_) | Op::InsertSlice(_) | Op::ScalableInsert(_) => (first, second, 1),
            Op::Shuffle(mask) => (first, ops::shuffled_type(first, mask.len()), 1),
            Op::FromElements => (written.element(), first, 0),
            Op::ToElements => (first, first.element(), first.min_lanes().unwrap_or(u64::MAX) as usize),
            Op::Interleave => (first, first, 0),
            Op::Deinterleave => (first, written, 1),
            Op::Vscale | Op::Dim(_) | Op::Affine(..) => (self.index, self.index, 1),
            Op::CreateMask => (self.index, first, 0),
            Op::Lanewise(lanewise) => match lanewise.function.signature() {
                Signature::CompareInt | Signature::CompareFloat | Signature::Classify => {
                    (first, first.with_element(Type::int(1)), 1)
                }
                Signature::FloatAndInt => (first, first, 1),
                _ => (written, written, 0),
            },
            Op::OuterProduct(_) => {
                let result =
                    first.with_dims(&first.dims().iter().chain(second.dims()).copied().collect::<Dims>());
                (result, result, 1)
            }
            Op::TransferRead(transfer) => {
                if let Some(mask) = self.draft.operands.last_mut().filter(|_| transfer.masked) {
                    mask.ty = Some(mask_for(transfer, written));
                }
                (first.memory().map_or(first, |memory| memory.element), first, 0)
            }
            Op::TransferWrite(transfer) => {
                let is_tensor = second.memory().is_some_and(|memory| memory.kind == MemoryKind::Tensor);
                (
                    if transfer.masked { mask_for(transfer, first) } else { first },
                    second,
                    usize::from(is_tensor),
                )
            }
            _ => (written, written, 0),
        };
        for operand in &mut self.draft.operands {
            operand.ty.get_or_insert(rest);
        }
        if count > 2 {
            self.require_room(count, head)?;
        }
        self.draft.results.extend(std::iter::repeat_n(result, count));
        Ok(())
    }
}
