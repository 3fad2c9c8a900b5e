//! `vector.extract_strided_slice` and `vector.insert_strided_slice`.

use super::{Meaning, TypeError, Verdict, View, require, require_same_element, require_vector};
use crate::ir::Type;

pub fn check_extract(offsets: &[i64], source: Type, result: Type) -> Verdict {
    check_window(offsets, result, source)?;
    require!(result.rank() == source.rank(), "{result} must have the rank of {source}");
    require!(
        result.dims()[offsets.len()..] == source.dims()[offsets.len()..],
        "{result} must keep the dimensions of {source} that have no offset"
    );
    Ok(Meaning::Defined)
}

pub fn check_insert(offsets: &[i64], value: Type, dest: Type, result: Type) -> Verdict {
    check_window(offsets, value, dest)?;
    require!(offsets.len() == dest.rank(), "there must be one offset for each dimension of {dest}");
    require!(result == dest, "the result must be {dest}, not {result}");
    Ok(Meaning::Defined)
}

/// `part` lies in the last dimensions of `whole`.
fn check_window(offsets: &[i64], part: Type, whole: Type) -> Result<(), TypeError> {
    require_vector("slice", part)?;
    require_vector("sliced value", whole)?;
    require_same_element(whole, part)?;
    require!(whole.rank() > 0, "the 0-D {whole} cannot be sliced");
    require!(part.rank() <= whole.rank(), "{part} has a higher rank than {whole}");
    require!(offsets.len() <= whole.rank(), "there are more offsets than {whole} has dimensions");
    let leading = whole.rank() - part.rank();
    for (axis, (&offset, outer)) in offsets.iter().zip(whole.dims()).enumerate() {
        let inner = axis.checked_sub(leading).map(|axis| part.dims()[axis]);
        let size = inner.map_or(1, |inner| inner.size);
        require!(
            u64::try_from(offset).is_ok_and(|offset| offset.saturating_add(size) <= outer.size),
            "offset {offset} and size {size} do not fit in dimension {axis} of {whole}"
        );
        require!(
            inner.is_none_or(|inner| inner == *outer || !inner.scalable && !outer.scalable),
            "a scalable dimension is sliced whole, but dimension {axis} of {whole} does not match {part}"
        );
    }
    Ok(())
}

/// The lanes of `whole` that `part` covers.
pub fn window(offsets: &[i64], part: Type, whole: Type) -> View {
    let mut view = View::whole(whole.sample_shape());
    view.offset = offsets.iter().zip(&view.axes).map(|(&offset, axis)| offset as u32 * axis.stride).sum();
    view.axes.drain(..whole.rank() - part.rank());
    for (axis, &size) in view.axes.iter_mut().zip(part.sample_shape()) {
        axis.size = size;
    }
    view
}
