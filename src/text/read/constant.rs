//! Reads the value of an `arith.constant`.

use std::ops::Range;

use num_bigint::BigUint;

use super::types::is_foreign;
use super::{Failure, Reader, Result};
use crate::ir::{Bits, Constant, FloatFormat, Signedness, Type, TypeKind};
use crate::limits;
use crate::text::number;
use crate::text::token::{Cursor, Token};

impl Reader<'_> {
    /// Reads a typed attribute. Its type comes last, so the value is skipped first and decoded after.
    pub(super) fn constant(&mut self) -> Result<(Constant, Type)> {
        let at_value = self.cursor.clone();
        self.cursor.eat(Token::Minus);
        let (token, word) = (self.cursor.token, self.cursor.slice());
        let is_elements = matches!(word, "dense" | "dense_resource" | "sparse");
        let is_bool = matches!(word, "true" | "false");
        if !(is_elements || is_bool || matches!(token, Token::Int | Token::Float)) {
            return Err(if token == Token::Hash {
                Failure::UNMODELLED
            } else {
                self.expected("a number or `dense<...>`")
            });
        }
        self.cursor.bump();
        if is_elements {
            self.skip_angled()?;
        }
        let range = at_value.start()..self.cursor.passed;
        let ty = match token {
            _ if is_bool => Type::int(1),
            _ if self.cursor.eat(Token::Colon) => self.ty()?,
            Token::Int => Type::int(64),
            Token::Float => Type::float(FloatFormat::F64),
            _ => return Err(self.expected("`:` and the type of the elements")),
        };
        if is_foreign(ty) {
            return Err(Failure::UNMODELLED);
        }
        if ty.is_vector() != is_elements {
            return Err(Failure::syntax(range, format!("this is no value of {ty}")));
        }
        let width = ty.constant_width().filter(|&width| width <= limits::DECODED_WIDTH);
        let Some(width) = width.filter(|_| !is_elements || word == "dense") else {
            return Ok((Constant::Unknown(self.spelled(range)?.into()), ty));
        };
        let after = std::mem::replace(&mut self.cursor, at_value);
        let constant =
            if is_elements { self.dense(ty, width, range)? } else { Constant::Splat(self.lane(ty, width)?) };
        self.cursor = after;
        Ok((constant, ty))
    }

    fn dense(&mut self, ty: Type, width: u32, range: Range<usize>) -> Result<Constant> {
        self.cursor.bump();
        self.expect(Token::Less, "`<`")?;
        let constant = match self.cursor.token {
            Token::OpenBracket => Constant::from_lanes(self.nested_lanes(ty, width, range)?),
            Token::String => {
                let constant = blob(&self.cursor, ty, width)?;
                self.cursor.bump();
                constant
            }
            _ => Constant::Splat(self.lane(ty.element(), width)?),
        };
        self.expect(Token::Greater, "`>`")?;
        Ok(constant)
    }

    /// Reads `[[1, 2], [3, 4]]`, which must have the shape of `ty`.
    fn nested_lanes(&mut self, ty: Type, width: u32, range: Range<usize>) -> Result<Vec<Bits>> {
        let wrong_shape =
            || Failure::syntax(range.clone(), format!("these elements do not have the shape of {ty}"));
        let (dims, element) = (ty.dims(), ty.element());
        let mut lanes = Vec::new();
        // For each open list, the items that it still needs.
        let mut open: Vec<u64> = Vec::new();
        loop {
            while self.cursor.eat(Token::OpenBracket) {
                open.push(dims.get(open.len()).ok_or_else(wrong_shape)?.size);
            }
            if open.len() != dims.len() || self.cursor.token == Token::CloseBracket {
                return Err(wrong_shape());
            }
            lanes.push(self.lane(element, width)?);
            loop {
                let Some(needed) = open.last_mut() else { return Ok(lanes) };
                *needed -= 1;
                let is_full = *needed == 0;
                if !self.cursor.eat(if is_full { Token::CloseBracket } else { Token::Comma }) {
                    return Err(wrong_shape());
                }
                if !is_full {
                    break;
                }
                open.pop();
            }
        }
    }

    #[inline]
    fn lane(&mut self, element: Type, width: u32) -> Result<Bits> {
        let start = self.cursor.start();
        let negative = self.cursor.eat(Token::Minus);
        let literal = self.cursor.slice();
        let bits = match (self.cursor.token, element.kind()) {
            (Token::Float, &TypeKind::Float(format)) => number::float(literal, negative, format),
            (Token::Int, TypeKind::Float(_)) if negative || !literal.starts_with("0x") => None,
            (Token::Int, TypeKind::Int(_, Signedness::Unsigned)) if negative => None,
            (Token::Int, TypeKind::Index | TypeKind::Int(1.., Signedness::Signed)) if !negative => {
                number::integer(literal, false, width - 1)
            }
            (Token::Int, _) => number::integer(literal, negative, width),
            (Token::Word, TypeKind::Int(1, _)) if !negative && matches!(literal, "true" | "false") => {
                Some(Bits::from(literal == "true"))
            }
            (Token::Float | Token::Word, _) => None,
            _ => return Err(self.expected("a number")),
        };
        self.cursor.bump();
        bits.ok_or_else(|| {
            Failure::syntax(start..self.cursor.passed, format!("this is no value of {element}"))
        })
    }
}

/// Decodes `"0x..."`: the lanes in little-endian bytes, or one lane for a splat. Eight `i1` share a byte.
fn blob(cursor: &Cursor, ty: Type, width: u32) -> Result<Constant> {
    let refuse = |message: String| Failure::syntax(cursor.range(), message);
    let digits = cursor.slice().trim_matches('"').strip_prefix("0x");
    let bytes = digits.and_then(|digits| const_hex::decode(digits).ok());
    let bytes =
        bytes.ok_or_else(|| refuse("this string must be `0x` and pairs of hexadecimal digits".to_owned()))?;
    let (lanes, size) = (ty.min_lanes().unwrap_or(u64::MAX), width.div_ceil(8) as usize);
    if width == 1 {
        return match bytes[..] {
            [all @ (0 | 0xFF)] => Ok(Constant::Splat(Bits::from(all != 0))),
            _ if bytes.len() as u64 == lanes.div_ceil(8) => {
                let bit = |lane: usize| Bits::from(bytes[lane / 8] >> (lane % 8) & 1 == 1);
                Ok(Constant::from_lanes((0..lanes as usize).map(bit).collect()))
            }
            // Later versions of MLIR give each lane a byte.
            _ => Err(Failure::UNMODELLED),
        };
    }
    if size == 0 || bytes.len() != size && Some(bytes.len() as u64) != lanes.checked_mul(size as u64) {
        return Err(refuse(format!("{} bytes do not fill {ty}", bytes.len())));
    }
    let lane = |bytes: &[u8]| {
        if width <= 64 {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            Bits::from(word & u64::MAX >> (64 - width))
        } else {
            Bits::from(BigUint::from_bytes_le(bytes) & ((BigUint::from(1u8) << width) - 1u8))
        }
    };
    Ok(Constant::from_lanes(bytes.chunks(size).map(lane).collect()))
}
