//! Types, operands, constants and positions for the ops to use.

use num_bigint::BigInt;

use super::{Choices, Generator, Name, list};
use crate::ir::{Bits, Dim, FloatFormat, Signedness, Type, TypeKind};
use crate::soundness::interpreter::{any_bits, width};
use crate::soundness::terms::{Format, signed, wrapped};

/// What the ops of one program have in common.
pub struct Style {
    element: Type,
    sizes: &'static [u64],
    /// The most lanes in a vector, at a vscale of 1.
    pub max_lanes: u64,
    /// How many in a hundred dimensions are scalable, indices dynamic, and new operands constant or poison.
    scalable: usize,
    pub dynamic: usize,
    constant: usize,
    pub poison: usize,
    pub annotates: bool,
}

impl Style {
    pub fn new(choices: &mut Choices) -> Self {
        let sizes: [(usize, (&[u64], u64)); 6] = [
            (20, (&[1, 2, 3, 4], 48)),
            (10, (&[1, 1, 2, 3], 36)),
            (10, (&[2, 4], 32)),
            (6, (&[1, 2, 4, 8], 64)),
            (6, (&[2, 3, 5, 6, 7], 64)),
            (1, (&[2, 8, 16, 17, 32, 100], 640)),
        ];
        let (sizes, max_lanes) = choices.weighted(&sizes);
        Style {
            element: any_element(choices),
            sizes,
            max_lanes,
            scalable: choices.of(&[0, 0, 0, 0, 25, 50]),
            dynamic: choices.of(&[0, 0, 15, 50]),
            constant: choices.of(&[0, 10, 25, 70]),
            poison: choices.of(&[0, 0, 4, 12]),
            annotates: choices.percent(12),
        }
    }
}

pub fn any_element(choices: &mut Choices) -> Type {
    match choices.below(20) {
        0..=9 => any_int(choices),
        10..=16 => any_float(choices),
        17 | 18 => Type::index(),
        _ => Type::new(TypeKind::Int(
            choices.of(&[8, 32]),
            choices.of(&[Signedness::Signed, Signedness::Unsigned]),
        )),
    }
}

pub fn any_int(choices: &mut Choices) -> Type {
    Type::int(
        choices.of(&[1, 1, 2, 3, 4, 7, 8, 8, 8, 16, 16, 24, 32, 32, 32, 32, 33, 63, 64, 64, 65, 128, 200]),
    )
}

pub fn any_float(choices: &mut Choices) -> Type {
    use FloatFormat::*;
    Type::float(
        choices.of(&[F32, F32, F32, F32, F32, F16, F16, BF16, F64, F64, F80, F128, F8E5M2, F8E4M3FN, TF32]),
    )
}

/// Whether `arith` takes its lanes as integers.
pub fn is_int(ty: Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Int(_, Signedness::Signless) | TypeKind::Index)
}

/// Lanes of the other formats only move.
pub fn is_float(ty: Type) -> bool {
    matches!(ty.element().kind(), TypeKind::Float(format) if format.folds())
}

pub fn is_number(ty: Type) -> bool {
    is_int(ty) || is_float(ty)
}

pub fn is_fixed(ty: Type) -> bool {
    !ty.is_scalable()
}

pub fn lanes(ty: Type) -> usize {
    ty.dims().iter().map(|dim| dim.size as usize).product()
}

impl Generator {
    pub fn element(&mut self) -> Type {
        if self.choices.percent(92) { self.style.element } else { any_element(&mut self.choices) }
    }

    pub fn dim(&mut self) -> Dim {
        Dim { size: self.choices.of(self.style.sizes), scalable: self.choices.percent(self.style.scalable) }
    }

    /// A vector type, unless it would have too many lanes.
    pub fn shaped(&self, dims: &[Dim], element: Type) -> Option<Type> {
        let size = |dim: &Dim| dim.size * if dim.scalable { 2 } else { 1 };
        let lanes = dims.iter().fold(1u64, |lanes, dim| lanes.saturating_mul(size(dim)));
        (lanes <= self.style.max_lanes && dims.len() <= 5).then(|| Type::vector(dims, element.element()))
    }

    pub fn vector_type(&mut self, element: Type) -> Type {
        let rank = self.choices.weighted(&[(1, 0), (9, 1), (8, 2), (4, 3), (1, 4)]);
        let dims: Vec<Dim> = (0..rank).map(|_| self.dim()).collect();
        (0..rank)
            .find_map(|from| self.shaped(&dims[from..], element))
            .unwrap_or_else(|| Type::vector(&[], element))
    }

    /// A value in scope, most likely a recent one.
    pub fn existing(&mut self, fits: impl Fn(Type) -> bool) -> Option<Name> {
        let mut found = None;
        for &name in self.scope.iter().rev().filter(|name| fits(name.ty)) {
            found = Some(name);
            if self.choices.percent(60) {
                break;
            }
        }
        found
    }

    /// A vector that fits: mostly one that exists.
    pub fn vector(&mut self, fits: impl Fn(Type) -> bool) -> Option<Name> {
        let existing = self.existing(|ty| ty.is_vector() && fits(ty));
        if existing.is_some() && self.choices.percent(92) {
            return existing;
        }
        let ty = (0..4).find_map(|_| {
            let element = self.element();
            Some(self.vector_type(element)).filter(|&ty| fits(ty))
        });
        ty.map(|ty| self.fresh(ty)).or(existing)
    }

    /// A scalar or vector that fits.
    pub fn operand(&mut self, fits: impl Fn(Type) -> bool) -> Option<Name> {
        let scalar =
            if self.choices.percent(25) { self.existing(|ty| !ty.is_vector() && fits(ty)) } else { None };
        scalar.or_else(|| self.vector(fits))
    }

    /// A value of this type.
    pub fn value(&mut self, ty: Type) -> Name {
        if let Some(existing) = self.existing(|other| other == ty)
            && self.choices.percent(70)
        {
            return existing;
        }
        let derived = if self.choices.percent(50) { self.derive(ty) } else { None };
        derived.unwrap_or_else(|| self.fresh(ty))
    }

    /// An argument, a constant or poison.
    pub fn fresh(&mut self, ty: Type) -> Name {
        if self.choices.percent(self.style.poison) {
            return self.op(ty, "ub.poison", ty);
        }
        let constant = if self.choices.percent(self.style.constant) { self.constant(ty) } else { None };
        constant.unwrap_or_else(|| self.argument(ty))
    }

    pub fn argument(&mut self, ty: Type) -> Name {
        let name = self.name(ty);
        self.scope.push(name);
        name
    }

    pub fn constant(&mut self, ty: Type) -> Option<Name> {
        if !is_number(ty) && !ty.is_vector() {
            return None;
        }
        if self.choices.percent(30) {
            let number = self.choices.of(&[0, 0, 1, 1, -1, 2]);
            return Some(self.splat(number, ty));
        }
        let mut rng = self.choices.rng();
        let is_splat = ty.is_scalable() || self.choices.percent(30);
        let count = if is_splat { 1 } else { lanes(ty) };
        Some(self.literal(&(0..count).map(|_| any_bits(&mut rng, ty.element())).collect::<Vec<_>>(), ty))
    }

    /// The constant that has `number` in every lane.
    pub fn splat(&mut self, number: i64, ty: Type) -> Name {
        let bits = Format::of(ty.element())
            .map_or_else(|| wrapped(BigInt::from(number), width(ty)), |it| it.nearest(number as f64));
        self.literal(&[bits], ty)
    }

    /// The constant with these lanes, or with this one in every lane.
    pub fn literal(&mut self, lanes: &[Bits], ty: Type) -> Name {
        let mut items: Vec<String> = lanes.iter().map(|bits| spell(bits, ty.element())).collect();
        if items.len() > 1 {
            for dim in ty.dims().iter().rev() {
                items = items.chunks(dim.size as usize).map(|row| format!("[{}]", list(row))).collect();
            }
        }
        let value = &items[0];
        match ty.kind() {
            TypeKind::Vector(..) => self.line(&[ty], format_args!("arith.constant dense<{value}> : {ty}"))[0],
            TypeKind::Int(1, _) => self.line(&[ty], format_args!("arith.constant {value}"))[0],
            _ => self.line(&[ty], format_args!("arith.constant {value} : {ty}"))[0],
        }
    }

    pub fn index_constant(&mut self, number: i64) -> Name {
        self.splat(number, Type::index())
    }

    /// An index into `size` things, which may be unknown, out of range or poison.
    pub fn index(&mut self, size: u64) -> Name {
        let (index, size) = (Type::index(), size as i64);
        let inside = self.choices.below(size as usize) as i64;
        match self.choices.below(20) {
            0..=5 => self.index_constant(inside),
            6..=8 => {
                let outside = self.choices.of(&[
                    -1,
                    -1,
                    -1,
                    -2,
                    size,
                    size,
                    size + 1,
                    2 * size,
                    1 << 32,
                    i64::MIN,
                    i64::MAX,
                ]);
                self.index_constant(outside)
            }
            9 => {
                let (left, right) = (self.index_constant(inside - 1), self.index_constant(1));
                self.op(index, format_args!("arith.addi {left}, {right}"), index)
            }
            10 => self.fresh(index),
            _ => match self.existing(|ty| ty == index) {
                Some(existing) if self.choices.percent(70) => existing,
                _ => self.argument(index),
            },
        }
    }

    /// The position of an extract or insert in these dimensions.
    pub fn position(&mut self, dims: &[Dim]) -> String {
        list(dims.iter().map(|dim| {
            if self.choices.percent(self.style.dynamic) {
                self.index(dim.size).to_string()
            } else if self.choices.percent(self.style.poison / 3) {
                "-1".into()
            } else {
                self.choices.below(dim.size as usize).to_string()
            }
        }))
    }
}

/// The literal of one lane.
pub fn spell(bits: &Bits, element: Type) -> String {
    match *element.kind() {
        TypeKind::Int(1, _) => (*bits == Bits::ONE).to_string(),
        TypeKind::Int(_, Signedness::Unsigned) => bits.to_biguint().to_string(),
        TypeKind::Float(_) if *bits == Bits::ZERO => "0.0".into(),
        TypeKind::Float(_) if Format::of(element).is_some_and(|format| format.nearest(1.0) == *bits) => {
            "1.0".into()
        }
        TypeKind::Float(_) => format!("{:#X}", bits.to_biguint()),
        _ => signed::<BigInt>(bits, width(element)).to_string(),
    }
}
