//! Reductions, products and `vector.mask`.

use super::values::{is_float, is_number};
use super::{Generator, Maker, arithmetic, list, made};
use crate::ir::{Combiner, Dim, Type};

pub const MAKERS: &[(usize, Maker)] =
    &[(10, reduction), (10, multi_reduction), (6, outer_product), (8, contract), (2, empty_mask)];

pub fn combiner(g: &mut Generator, ty: Type) -> &'static str {
    use Combiner::*;
    let for_floats = [Add, Add, Add, Mul, MinNumF, MaxNumF, MinimumF, MaximumF];
    let for_ints = [Add, Add, Add, Mul, MinUI, MinSI, MaxUI, MaxSI, And, Or, Xor];
    g.choices.of(if is_float(ty) { &for_floats[..] } else { &for_ints }).name()
}

fn optional_accumulator(g: &mut Generator, ty: Type) -> String {
    if g.choices.percent(50) { format!(", {}", g.value(ty)) } else { String::new() }
}

/// A vector with these dimensions, or a scalar if there are none.
fn reduced(ty: Type, dims: &[Dim]) -> Type {
    if dims.is_empty() { ty.element() } else { ty.with_dims(dims) }
}

fn reduction(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| is_number(ty) && ty.rank() <= 1)?;
    let ty = source.ty.element();
    let head = format!("vector.reduction <{}>, {source}{}", combiner(g, ty), optional_accumulator(g, ty));
    made(g.maskable(&[ty], source.ty.dims(), &head, &format!("{} into {ty}", source.ty)))
}

fn multi_reduction(g: &mut Generator) -> Option<()> {
    let source = g.vector(|ty| is_number(ty) && ty.rank() > 0)?;
    let dims = source.ty.dims();
    let only_units = g.choices.percent(30);
    let (gone, kept): (Vec<usize>, Vec<usize>) = (0..dims.len())
        .partition(|&axis| if only_units { dims[axis].size == 1 } else { g.choices.percent(55) });
    // MLIR's own folds disagree on what the accumulator does when nothing is reduced, except in one dimension.
    if gone.is_empty() && dims.len() > 1 {
        return None;
    }
    let ty = reduced(source.ty, &kept.iter().map(|&axis| dims[axis]).collect::<Vec<_>>());
    let head =
        format!("vector.multi_reduction <{}>, {source}, {} [{}]", combiner(g, ty), g.value(ty), list(gone));
    made(g.maskable(&[ty], dims, &head, &format!("{} to {ty}", source.ty)))
}

fn outer_product(g: &mut Generator) -> Option<()> {
    let left = g.vector(|ty| is_number(ty) && ty.rank() == 1)?;
    let dim = g.dim();
    let dims = [Dim { scalable: dim.scalable || left.ty.is_scalable(), ..dim }];
    let dims = if g.choices.percent(25) { &[][..] } else { &dims };
    let ty = g.shaped(&[left.ty.dims(), dims].concat(), left.ty)?;
    let right = g.value(reduced(ty, dims));
    let (acc, kind) = (optional_accumulator(g, ty), combiner(g, ty));
    let head = format!("vector.outerproduct {left}, {right}{acc} {{kind = #vector.kind<{kind}>}}");
    made(g.maskable(&[ty], ty.dims(), &head, &format!("{}, {}", left.ty, right.ty)))
}

fn contract(g: &mut Generator) -> Option<()> {
    let left = g.vector(|ty| is_number(ty) && (1..=3).contains(&ty.rank()))?;
    let mut space = left.ty.dims().to_vec();
    let in_left: Vec<usize> = (0..space.len()).collect();
    let contracted = g.choices.of(&in_left);
    let (mut in_right, mut in_result) = (Vec::new(), Vec::new());
    for &iterator in &in_left {
        let reduces = iterator == contracted || g.choices.percent(20);
        in_right.extend((reduces || g.choices.percent(25)).then_some(iterator));
        in_result.extend((!reduces).then_some(iterator));
    }
    if g.choices.percent(50) {
        in_right.push(space.len());
        in_result.push(space.len());
        space.push(g.dim());
    }
    g.shaped(&space, left.ty)?;
    g.choices.rng().shuffle(&mut in_right);
    g.choices.rng().shuffle(&mut in_result);

    let dims = |iterators: &[usize]| iterators.iter().map(|&iterator| space[iterator]).collect::<Vec<_>>();
    let right = g.value(left.ty.with_dims(&dims(&in_right)));
    let ty = reduced(left.ty, &dims(&in_result));
    let widens = left.ty.element() == Type::int(8) && g.choices.percent(50);
    let ty = if widens { ty.with_element(Type::int(32)) } else { ty };
    let acc = if g.choices.percent(40) { g.splat(0, ty) } else { g.value(ty) };
    let maps = list(
        [&in_left, &in_right, &in_result].map(|map| affine_map(space.len(), map.iter().copied().map(Some))),
    );
    let iterators = list(
        (0..space.len()).map(|at| if in_result.contains(&at) { "\"parallel\"" } else { "\"reduction\"" }),
    );
    let kind = combiner(g, ty);
    let head = format!(
        "vector.contract {{indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>}} \
         {left}, {right}, {acc}"
    );
    let result = g.maskable(&[ty], &space, &head, &format!("{}, {} into {ty}", left.ty, right.ty))[0];
    if g.choices.percent(30) {
        let addend = g.value(ty);
        arithmetic::binary(g, "add", result, addend);
    }
    Some(())
}

fn empty_mask(g: &mut Generator) -> Option<()> {
    let value = g.vector(|ty| ty.rank() > 0)?;
    let (ty, mask) = (value.ty, g.mask(value.ty.dims()));
    let passthru = optional_accumulator(g, ty);
    made(g.line(
        &[ty],
        format_args!("vector.mask {mask}{passthru} {{ vector.yield {value} : {ty} }} : {} -> {ty}", mask.ty),
    ))
}

/// Each result is one of `count` dimensions, or else 0.
pub fn affine_map(count: usize, results: impl Iterator<Item = Option<usize>>) -> String {
    let dim = |dim: Option<usize>| dim.map_or("0".into(), |dim| format!("d{dim}"));
    format!("affine_map<({}) -> ({})>", list((0..count).map(Some).map(dim)), list(results.map(dim)))
}
