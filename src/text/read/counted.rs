//! Reads the header of an `scf.for`. The op stays opaque, but unrolling it takes the type of its counter.

use super::opaque::{HeaderName, OpenOp, Role, require_result_count};
use super::{Reader, Result};
use crate::text::token::Token;

impl Reader<'_> {
    /// Reads `%i = %from to %to step %by iter_args(%a = %x) -> type : type`.
    pub(super) fn loop_header(&mut self, op: &OpenOp) -> Result {
        self.ir[op.id].role = crate::ir::Role::For { is_unsigned: self.cursor.eat_word("unsigned") };
        self.assignment()?;
        for keyword in ["to", "step"] {
            self.expect_word(keyword)?;
            self.header_value(Role::Operand)?;
        }
        let first_carried = self.header.len();
        let mut types = Vec::new();
        if self.cursor.eat_word("iter_args") {
            self.expect(Token::OpenParen, "`(`")?;
            self.list_until(Token::CloseParen, Self::assignment)?;
            self.expect(Token::Arrow, "`->` and the types of the results")?;
            let start = self.cursor.start();
            self.result_types(|_, ty| types.push(ty))?;
            self.require_type_count(start, types.len(), (self.header.len() - first_carried) / 2)?;
        }
        require_result_count(&op.head, types.len())?;
        let counter = if self.cursor.eat(Token::Colon) { self.ty()? } else { self.index };

        for (result, &ty) in self.ir[op.id].results.iter().zip(&types) {
            self.ir[result].ty = Some(ty);
        }
        let types = [counter; 4].into_iter().chain(types.into_iter().flat_map(|ty| [ty; 2]));
        for (HeaderName { mention, .. }, ty) in self.header[op.first_name..].iter_mut().zip(types) {
            mention.ty = Some(ty);
        }
        Ok(())
    }

    fn assignment(&mut self) -> Result {
        self.header_value(Role::Argument)?;
        self.skip_location()?;
        self.expect(Token::Equal, "`=`")?;
        self.header_value(Role::Operand)
    }
}
