//! Reads types, and says when two that differ may be spellings of one.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Failure, Reader, Result};
use crate::ir::{Dim, FloatFormat, Memory, MemoryKind, Signedness, Type, TypeKind};
use crate::limits;
use crate::ops::Dims;
use crate::text::spelling::Speller;
use crate::text::token::{Cursor, Token};

thread_local! {
    /// The types of one token, which mean the same in every module.
    static BY_TOKEN: RefCell<FxHashMap<Box<[u8]>, Type>> = RefCell::default();
}

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        if matches!(self.cursor.token, Token::Shaped | Token::Word)
            && let Some(ty) = BY_TOKEN.with_borrow(|known| known.get(self.cursor.bytes()).copied())
        {
            self.cursor.bump();
            return Ok(ty);
        }
        self.type_at_depth(0)
    }

    /// Reads `(type, type)` or one type.
    pub(super) fn result_types(&mut self, mut each: impl FnMut(&mut Self, Type)) -> Result {
        if self.cursor.eat(Token::OpenParen) {
            self.list_until(Token::CloseParen, |this| this.ty().map(|ty| each(this, ty)))
        } else {
            self.ty().map(|ty| each(self, ty))
        }
    }

    fn type_at_depth(&mut self, depth: u64) -> Result<Type> {
        let (token, first) = (self.cursor.token, self.cursor.range());
        Failure::unless_within(limits::TYPE_DEPTH, depth, first.clone())?;
        self.skip_type()?;
        let range = first.start..self.cursor.passed;
        let text = &self.text[range.clone()];
        if let Some(&ty) = self.types.get(text) {
            return Ok(ty);
        }
        let after = self.cursor.clone();
        let ty = self.decode_type(range.clone(), depth)?;
        self.cursor = after;
        if range == first && token != Token::Bang {
            BY_TOKEN.with_borrow_mut(|known| known.insert(text.as_bytes().into(), ty));
        } else {
            self.types.insert(text, ty);
        }
        Ok(ty)
    }

    fn decode_type(&mut self, range: Range<usize>, depth: u64) -> Result<Type> {
        let text = &self.text[range.clone()];
        let word = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        let is_whole = word.len() == text.len();
        match word {
            "vector" | "memref" | "tensor" if !is_whole => {
                self.cursor = Cursor::new(self.text, range.start + word.len());
                self.shaped_type(word, range, depth)
            }
            "complex" | "tuple" if !is_whole => self.other_type(range),
            "" if text.starts_with('!') && !text.contains(['.', '<']) => {
                Err(Failure::syntax(range, format!("the type alias {text} is not defined")))
            }
            "" => self.other_type(range),
            _ => match scalar_kind(word).filter(|_| is_whole) {
                Some(kind) => {
                    if let TypeKind::Int(width, _) = kind {
                        Failure::unless_within(limits::INTEGER_WIDTH, width.into(), range)?;
                    }
                    Ok(Type::new(kind))
                }
                None => Err(Failure::syntax(range, format!("expected a type, but found `{word}`"))),
            },
        }
    }

    fn other_type(&self, range: Range<usize>) -> Result<Type> {
        Ok(Type::new(TypeKind::Other(self.spelled(range)?.into())))
    }

    /// The text of `range` without aliases.
    pub(super) fn spelled(&self, range: Range<usize>) -> Result<String> {
        let mut speller = Speller::new(self.text, &self.source.aliases);
        speller.push(range.clone());
        Failure::unless_within(
            limits::TYPE_BYTES,
            if speller.is_over_limit() { u64::MAX } else { 0 },
            range,
        )?;
        Ok(speller.into_text())
    }

    /// Reads on from the `<` of a vector, memref or tensor.
    fn shaped_type(&mut self, word: &str, range: Range<usize>, depth: u64) -> Result<Type> {
        self.expect(Token::Less, "`<`")?;
        if word != "vector" && self.cursor.slice() == "*" {
            return self.other_type(range);
        }
        let mut sizes = Vec::new();
        while let Some(size) = self.dimension(word == "vector")? {
            sizes.push(size);
            Failure::unless_within(limits::RANK, sizes.len() as u64, range.clone())?;
        }
        let element_start = self.cursor.start();
        let element = self.type_at_depth(depth + 1)?;
        if word == "vector" {
            if !is_vector_element(element) {
                let range = element_start..self.cursor.passed;
                return Err(Failure::syntax(range, format!("a vector cannot hold {element}")));
            }
            self.expect(Token::Greater, "`>`")?;
            let dims: Dims = sizes.into_iter().flatten().collect();
            let lanes = dims.iter().fold(1u64, |lanes, dim| lanes.saturating_mul(dim.size));
            Failure::unless_within(limits::LANES, lanes, range)?;
            return Ok(Type::vector(&dims, element));
        }
        let kind = if word == "memref" { MemoryKind::Memref } else { MemoryKind::Tensor };
        let mut attributes = Vec::new();
        while self.cursor.eat(Token::Comma) {
            let start = self.cursor.start();
            self.skip_attribute()?;
            attributes.push(self.spelled(start..self.cursor.passed)?);
        }
        self.expect(Token::Greater, "`>`")?;
        let is_memref = kind == MemoryKind::Memref;
        attributes.retain(|attribute| !(is_memref && is_default(attribute)));
        let shape = sizes.into_iter().map(|dim| dim.map(|dim| dim.size)).collect();
        let mut memory =
            Memory { kind, shape, element, attributes: attributes.join(", ").into(), unit_stride: false };
        memory.unit_stride =
            memory.strides().is_some_and(|it| it.steps.last().is_none_or(|&last| last == Some(1)));
        Ok(Type::new(TypeKind::Memory(Box::new(memory))))
    }

    /// Reads a dimension and its `x`, if one is there; the inner `None` is `?`. Tokens do not end where
    /// dimensions do: `0x4xf32` starts like a hexadecimal number.
    fn dimension(&mut self, of_vector: bool) -> Result<Option<Option<Dim>>> {
        let scalable = of_vector && self.cursor.eat(Token::OpenBracket);
        let dim = if self.cursor.token == Token::Int {
            let digits = if self.cursor.slice().starts_with("0x") { "0" } else { self.cursor.slice() };
            let range = self.cursor.start()..self.cursor.start() + digits.len();
            let size = digits.parse::<i64>().ok().filter(|&size| size > 0 || !of_vector);
            let bad_size =
                || Failure::syntax(range.clone(), format!("a dimension cannot have the size {digits}"));
            let size = size.ok_or_else(bad_size)? as u64;
            self.cursor = Cursor::new(self.text, range.end);
            Some(Dim { size, scalable })
        } else if !of_vector && self.cursor.slice() == "?" {
            self.cursor.bump();
            None
        } else if scalable {
            return Err(self.expected("the size of a dimension"));
        } else {
            return Ok(None);
        };
        if scalable {
            self.expect(Token::CloseBracket, "`]`")?;
        }
        if !self.cursor.slice().starts_with('x') {
            return Err(self.expected("`x` after a dimension"));
        }
        self.cursor = Cursor::new(self.text, self.cursor.start() + 1);
        Ok(Some(dim))
    }
}

/// The type that is written as this one word.
pub fn scalar_kind(word: &str) -> Option<TypeKind> {
    let integer = |prefix: &str, signedness| {
        let digits = word.strip_prefix(prefix).filter(|rest| !rest.is_empty())?;
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| TypeKind::Int(digits.parse().unwrap_or(u32::MAX), signedness))
    };
    let is_newer_float = || word.starts_with('f') && word.contains('E') && word.contains('M');
    (word == "index")
        .then_some(TypeKind::Index)
        .or_else(|| FloatFormat::named(word).map(TypeKind::Float))
        .or_else(|| integer("i", Signedness::Signless))
        .or_else(|| integer("si", Signedness::Signed))
        .or_else(|| integer("ui", Signedness::Unsigned))
        .or_else(|| {
            (matches!(word, "none" | "token") || is_newer_float()).then(|| TypeKind::Other(word.into()))
        })
}

fn is_vector_element(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Other(text) => text.starts_with(['!', 'f']),
        kind => matches!(kind, TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_)),
    }
}

/// The dimensions and results of a spelled affine map, without their parentheses.
fn map_sides(attribute: &str) -> Option<(&str, &str)> {
    let (inputs, results) =
        attribute.strip_prefix("affine_map<(")?.strip_suffix(")>")?.split_once(" -> (")?;
    Some((inputs.split_once(')')?.0, results))
}

/// Whether MLIR drops this attribute of a memref: it is the identity layout, or memory space 0.
fn is_default(attribute: &str) -> bool {
    attribute.split([' ', ':']).next() == Some("0")
        || map_sides(attribute).is_some_and(|(dims, results)| dims == results)
}

/// Whether part of `ty` is text that we do not interpret, which MLIR may let be spelled in several ways.
#[inline]
pub fn has_spellings(ty: Type) -> bool {
    match ty.element().kind() {
        TypeKind::Other(_) => true,
        TypeKind::Memory(memory) => !memory.attributes.is_empty() || is_foreign(memory.element),
        _ => false,
    }
}

/// Whether `ty` is neither a number nor a vector of numbers.
#[inline]
pub fn is_foreign(ty: Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Other(_) | TypeKind::Memory(_))
}

/// `ty` without the text that we do not interpret. Types whose outlines differ are different for sure.
pub fn outline(ty: Type) -> Type {
    let blank =
        |ty: Type| if is_foreign(ty) { ty.with_element(Type::new(TypeKind::Other("_".into()))) } else { ty };
    let Some(memory) = ty.memory() else { return blank(ty) };
    Type::new(TypeKind::Memory(Box::new(Memory {
        element: blank(memory.element),
        attributes: "".into(),
        unit_stride: memory.unit_stride || memory.layout().is_some_and(|it| !it.starts_with("strided")),
        ..memory.clone()
    })))
}
