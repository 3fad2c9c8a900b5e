//! `vector.interleave` and `vector.deinterleave`.

use smallvec::smallvec;

use super::{Axis, Meaning, Verdict, View, require, require_same_element, require_vector};
use crate::ir::{Dim, Type};

pub fn check_interleave(left: Type, right: Type, result: Type) -> Verdict {
    check_halves(left, right, result)
}

pub fn check_deinterleave(source: Type, even: Type, odd: Type) -> Verdict {
    require!(even.rank() > 0, "the results must have at least one dimension, but are {even}");
    check_halves(even, odd, source)
}

fn check_halves(even: Type, odd: Type, whole: Type) -> Verdict {
    require_vector("half", even)?;
    require!(even == odd, "both halves must have one type, not {even} and {odd}");
    require_same_element(even, whole)?;
    let (last, leading) = even.dims().split_last().unwrap_or((&const { Dim::fixed(1) }, &[]));
    let doubled = Dim { size: last.size.saturating_mul(2), ..*last };
    require!(
        whole.dims().split_last() == Some((&doubled, leading)),
        "{whole} must be {even} with its last dimension doubled"
    );
    Ok(Meaning::Defined)
}

/// The even or the odd lanes. Rows have an even length, so they can be read as one.
pub fn every_other(parity: u32, half: Type) -> Option<View> {
    Some(View { offset: parity, axes: smallvec![Axis { size: half.sample_lanes()?, stride: 2 }] })
}
