//! Reads the map of an `affine.apply`, `min` or `max`. One that is not linear, or is very long, is not modelled.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Failure, Reader, Result};
use crate::ir::{AffineMap, Atom, Division, Sum};
use crate::text::number;
use crate::text::token::{Cursor, Token};

/// An expression may have this many operands and parentheses, which also bounds its depth.
const MAX_FACTORS: usize = 2 * AffineMap::MAX_ATOMS;

impl Reader<'_> {
    /// The map at the cursor, or that of the alias there.
    pub(super) fn aliased_linear_map(&mut self) -> Result<Arc<AffineMap>> {
        let (token, name) = (self.cursor.token, self.cursor.slice());
        if let Some(known) = self.linear_maps.get(name) {
            self.cursor.bump();
            return Ok(Arc::clone(known));
        }
        let map = self.through_alias(Self::linear_map)?;
        self.linear_maps.extend((token == Token::Hash).then(|| (name, Arc::clone(&map))));
        Ok(map)
    }

    pub(super) fn linear_map(&mut self) -> Result<Arc<AffineMap>> {
        let mut parser =
            Parser { cursor: self.cursor.clone(), inputs: SmallVec::new(), factors_left: MAX_FACTORS };
        let map =
            parser.map().filter(|map| map.atom_count() <= AffineMap::MAX_ATOMS).ok_or(Failure::UNMODELLED)?;
        self.cursor = parser.cursor;
        Ok(Arc::new(map))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    inputs: SmallVec<[&'a str; 4]>,
    factors_left: usize,
}

impl Parser<'_> {
    fn map(&mut self) -> Option<AffineMap> {
        self.cursor.eat_word("affine_map").then_some(())?;
        self.take(Token::Less)?;
        self.take(Token::OpenParen)?;
        self.list(Token::CloseParen, Self::input)?;
        if self.cursor.eat(Token::OpenBracket) {
            self.list(Token::CloseBracket, Self::input)?;
        }
        self.take(Token::Arrow)?;
        self.take(Token::OpenParen)?;
        let mut results = Vec::new();
        self.list(Token::CloseParen, |this| this.sum().map(|sum| results.push(sum)))?;
        self.take(Token::Greater)?;
        Some(AffineMap { inputs: self.inputs.len(), results })
    }

    fn take(&mut self, token: Token) -> Option<()> {
        self.cursor.eat(token).then_some(())
    }

    fn list(&mut self, close: Token, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let mut is_first = true;
        while !self.cursor.eat(close) {
            if !std::mem::take(&mut is_first) {
                self.take(Token::Comma)?;
            }
            item(self)?;
        }
        Some(())
    }

    fn input(&mut self) -> Option<()> {
        if self.inputs.len() == AffineMap::MAX_ATOMS || self.inputs.contains(&self.cursor.slice()) {
            return None;
        }
        self.inputs.push(self.cursor.slice());
        self.take(Token::Word)
    }

    fn eat_operator(&mut self, operator: &str) -> bool {
        self.cursor.slice() == operator && self.cursor.eat(self.cursor.token)
    }

    fn sum(&mut self) -> Option<Sum> {
        let mut sum = self.product()?;
        while let Some(sign) =
            self.eat_operator("+").then_some(1).or_else(|| self.take(Token::Minus).map(|()| -1))
        {
            sum = sum.plus(self.product()?.times(sign)?)?;
        }
        Some(sum)
    }

    fn product(&mut self) -> Option<Sum> {
        let mut left = self.factor()?;
        loop {
            if self.eat_operator("*") {
                let right = self.factor()?;
                left = match right.as_number() {
                    Some(factor) => left.times(factor)?,
                    None => right.times(left.as_number()?)?,
                };
            } else if let Some(division) = Division::ALL.into_iter().find(|it| self.eat_operator(it.name())) {
                left = left.divided(division, self.factor()?.as_number()?)?;
            } else {
                return Some(left);
            }
        }
    }

    fn factor(&mut self) -> Option<Sum> {
        self.factors_left = self.factors_left.checked_sub(1)?;
        let (token, slice) = (self.cursor.token, self.cursor.slice());
        self.cursor.bump();
        match token {
            Token::Minus => self.factor()?.times(-1),
            Token::OpenParen => self.sum().filter(|_| self.cursor.eat(Token::CloseParen)),
            Token::Int => Sum::number(number::word(slice)?.try_into().ok()?),
            _ => Some(Sum::of(Atom::Input(self.inputs.iter().position(|&input| input == slice)?))),
        }
    }
}
