//! `vector.create_mask` and `vector.constant_mask` seen as one thing: a bound on each dimension.

use smallvec::SmallVec;

use super::terms::{apply, boolean, either_order, function, index, is_small_index};
use crate::engine::{Expr, Term};
use crate::ir::{Dim, Function, Ints, Op, Type};

/// A multiple of vscale is recognized only if it cannot overflow up to this vscale.
const MAX_VSCALE: i64 = 1 << 10;
/// How many ops deep a multiple of vscale is recognized.
const MAX_VSCALE_DEPTH: u32 = 4;

/// A mask whose lanes are set where each index is below the bound of its dimension.
pub struct Mask {
    pub bounds: SmallVec<[Bound; 4]>,
}

/// How many leading indices of a dimension are set.
#[derive(Clone)]
pub enum Bound {
    Empty,
    Full,
    /// This many, which is neither none nor surely all.
    First(i64),
    /// As many as this `index` value says, which may be negative or too large.
    Value(Expr),
}

impl Mask {
    pub fn new(bounds: impl IntoIterator<Item = Bound>) -> Self {
        Mask { bounds: bounds.into_iter().collect() }
    }

    pub fn of(term: Term) -> Option<Self> {
        let dims = mask_dims(term.ty());
        let listed = |(&size, dim): (&i64, &Dim)| Bound::constant(size, Dim::fixed(dim.size));
        match term.op() {
            Op::ConstantMask(sizes) => Some(Mask::new(sizes.iter().zip(dims).map(listed))),
            Op::CreateMask => {
                Some(Mask::new(term.args().zip(dims).map(|(bound, &dim)| Bound::of(bound, dim))))
            }
            _ => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.iter().any(|bound| matches!(bound, Bound::Empty))
    }

    pub fn is_full(&self) -> bool {
        self.bounds.iter().all(|bound| matches!(bound, Bound::Full))
    }

    /// The simplest op that makes this mask as a value of type `ty`, if the bounds fit that type.
    pub fn build(self, ty: Type) -> Option<Expr> {
        self.constant(ty).or_else(|| {
            let dims =
                Some(mask_dims(ty)).filter(|dims| ty.is_vector() && dims.len() == self.bounds.len())?;
            let operands = self.bounds.into_iter().zip(dims).map(|(bound, &dim)| bound.into_value(dim));
            Some(Expr::op(Op::CreateMask, operands, ty))
        })
    }

    /// The mask as a splat or a `vector.constant_mask`, if it is one.
    pub fn constant(&self, ty: Type) -> Option<Expr> {
        if self.is_empty() || self.is_full() {
            return Some(boolean(self.is_full(), ty));
        }
        let size = |(bound, dim): (&Bound, &Dim)| match *bound {
            Bound::Full => Some(dim.size as i64),
            Bound::First(count) if !dim.scalable => Some(count),
            _ => None,
        };
        let sizes: Ints = self.bounds.iter().zip(ty.dims()).map(size).collect::<Option<_>>()?;
        (ty.rank() == self.bounds.len()).then(|| Expr::op::<Expr>(Op::ConstantMask(sizes), [], ty))
    }
}

impl Bound {
    pub fn constant(count: i64, dim: Dim) -> Self {
        match u64::try_from(count) {
            Ok(0) | Err(_) => Bound::Empty,
            Ok(count) if count >= dim.size && !dim.scalable => Bound::Full,
            Ok(_) => Bound::First(count),
        }
    }

    fn of(bound: Term, dim: Dim) -> Self {
        if let Some(count) = bound.index() {
            return Bound::constant(count, dim);
        }
        match vscale_factor(bound, MAX_VSCALE_DEPTH) {
            Some(factor) if factor <= 0 => Bound::Empty,
            Some(factor) if factor as u64 >= dim.size => Bound::Full,
            _ => Bound::Value(bound.into()),
        }
    }

    /// The operand of a `vector.create_mask` with this bound.
    pub fn into_value(self, dim: Dim) -> Expr {
        match self {
            Bound::Empty => index(0),
            Bound::Full if dim.scalable => {
                let vscale = Expr::op::<Expr>(Op::Vscale, [], Type::index());
                apply(Function::MulI, [vscale, index(dim.size as i64)], Type::index())
            }
            Bound::Full => index(dim.size as i64),
            Bound::First(count) => index(count),
            Bound::Value(value) => value,
        }
    }
}

/// The dimensions that a mask has bounds for. A 0-D mask has one bound.
pub fn mask_dims(ty: Type) -> &'static [Dim] {
    if ty.rank() == 0 { &const { [Dim::fixed(1)] } } else { ty.dims() }
}

/// The `n` of an index that is `n * vscale`.
fn vscale_factor(term: Term, depth: u32) -> Option<i64> {
    if *term.op() == Op::Vscale {
        return Some(1);
    }
    let factor = |term| vscale_factor(term, depth.checked_sub(1)?);
    let product = match function(term)? {
        Function::MulI => either_order(term, |x, times| times.index()?.checked_mul(factor(x)?))?,
        Function::ShlI => factor(term.arg(0))? << term.arg(1).index().filter(|by| (0..32).contains(by))?,
        Function::AddI => factor(term.arg(0))? + factor(term.arg(1))?,
        _ => return None,
    };
    is_small_index(product.checked_mul(MAX_VSCALE)?, term).then_some(product)
}
