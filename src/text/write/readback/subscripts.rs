//! Affine subscripts. Their parser looks up each `%name` among those before it in the brackets, without its
//! `#N`, and gives it the value and the role, dimension or symbol, of the first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Mender;
use crate::ir::{OpId, Value};
use crate::text::Known;
use crate::text::token::{Cursor, Token};

#[derive(Clone, Copy)]
struct Subscript {
    operand: u32,
    is_symbol: bool,
}

impl Mender<'_, '_> {
    pub(super) fn check_subscripts(&mut self, user: OpId, at: u32) {
        for list in self.subscript_lists(self.ir.input_op(user)).iter().filter(|list| list.len() > 1) {
            self.split_shared_names(user, list, at);
            self.keep_symbols(user, list);
        }
    }

    /// The operands in each pair of outermost brackets that may hold affine expressions.
    fn subscript_lists(&self, op: OpId) -> Vec<Vec<Subscript>> {
        let source = self.source;
        let is_affine = !Known::about(source.op_name(op)).is_foreign;
        let mut uses = (0..).zip(source.uses_of(self.ir, op)).peekable();
        let mut lists = Vec::new();
        for piece in source.outside_regions(self.ir, op) {
            let mut cursor = Cursor::new(&source.text[..piece.end], piece.start);
            let (mut list, mut depth, mut follows_base, mut is_symbol) = (Vec::new(), 0usize, false, false);
            while cursor.token != Token::End {
                match cursor.token {
                    Token::OpenParen | Token::OpenBracket | Token::OpenBrace => {
                        if depth == 0 {
                            list.clear();
                            follows_base = cursor.token == Token::OpenBracket
                                && matches!(cursor.previous, Token::Value | Token::Hash | Token::Symbol);
                        }
                        depth += 1;
                        is_symbol = cursor.previous_slice() == "symbol";
                    }
                    Token::CloseParen | Token::CloseBracket | Token::CloseBrace => {
                        depth = depth.saturating_sub(1);
                        if depth == 0
                            && (is_affine || follows_base || list.iter().any(|it: &Subscript| it.is_symbol))
                        {
                            lists.push(std::mem::take(&mut list));
                        }
                    }
                    _ => {
                        let is_symbol = std::mem::take(&mut is_symbol);
                        let found = uses.next_if(|(_, used)| used.extent.start as usize == cursor.start());
                        list.extend(found.map(|(operand, _)| Subscript { operand, is_symbol }));
                    }
                }
                cursor.bump();
            }
        }
        lists
    }

    fn split_shared_names(&mut self, user: OpId, list: &[Subscript], at: u32) {
        let (ir, source, mut seen) = (self.ir, self.source, FxHashSet::default());
        for subscript in list {
            let value = ir[user].operands[subscript.operand as usize];
            let used = source.uses_of(ir, ir.input_op(user))[subscript.operand as usize];
            let group = self.names.group(value);
            let has_number =
                group.is_some() || used.value == value && source.slice(used.extent).contains('#');
            if !seen.insert(group.unwrap_or(value)) && has_number {
                // An argument that may shadow a value has that value's name.
                let outwards = |&value: &Value| ir[value].named_after.filter(|_| source.has_read(value));
                self.rename(std::iter::successors(Some(value), outwards).last().unwrap_or(value), at);
            }
        }
    }

    /// A symbol can stand wherever a dimension can, so a value that has come to be both is written as one.
    fn keep_symbols(&mut self, user: OpId, list: &[Subscript]) {
        let (uses, operands) =
            (self.source.uses_of(self.ir, self.ir.input_op(user)), &self.ir[user].operands);
        let (mut was_symbol, mut symbols) = (FxHashMap::default(), FxHashSet::default());
        for &Subscript { operand, is_symbol } in list {
            if *was_symbol.entry(uses[operand as usize].value).or_insert(is_symbol) {
                symbols.insert(operands[operand as usize]);
            }
        }
        let is_both = |it: &&Subscript| {
            let operand = it.operand as usize;
            !it.is_symbol && !was_symbol[&uses[operand].value] && symbols.contains(&operands[operand])
        };
        self.symbols.extend(list.iter().filter(is_both).map(|it| (user, it.operand)));
    }
}
