//! Loads, stores and transfers. Most stay in bounds, for nothing can be learned from those that do not.

use super::arithmetic::small_numbers;
use super::reductions::affine_map;
use super::values::{is_fixed, lanes};
use super::{Generator, Maker, Name, list, made};
use crate::ir::{Bits, Dim, Memory, MemoryKind, Type, TypeKind};

pub const MAKERS: &[(usize, Maker)] =
    &[(14, load_or_store), (10, masked_load_or_store), (8, gather_or_scatter), (40, transfer), (4, cast)];

/// Accesses whose pitfalls only MLIR's own parser and lowering can show.
pub const PITFALL_MAKERS: &[(usize, Maker)] = &[(10, affine_load), (14, narrow_access)];

/// No trial's vscale is larger.
const MAX_VSCALE: u64 = 5;

/// All that a transfer is, but for its base and direction.
#[derive(Clone)]
pub struct Transfer {
    base: Type,
    vector: Type,
    map: Vec<Option<usize>>,
    in_bounds: Vec<bool>,
    indices: Vec<Name>,
    mask: Option<Name>,
}

pub fn memory_type(kind: MemoryKind, shape: Vec<Option<u64>>, element: Type) -> Type {
    Type::new(TypeKind::Memory(Box::new(Memory {
        kind,
        shape,
        element,
        attributes: "".into(),
        unit_stride: true,
    })))
}

fn extent(dim: Dim) -> u64 {
    dim.size * if dim.scalable { MAX_VSCALE } else { 1 }
}

fn any_kind(g: &mut Generator) -> MemoryKind {
    g.choices.of(&[MemoryKind::Memref, MemoryKind::Tensor])
}

/// A base whose last dimensions hold `extents`, and the text of an access to it.
fn place(g: &mut Generator, kind: MemoryKind, element: Type, extents: &[u64]) -> (Name, String) {
    let is_roomy = |memory: &Memory| {
        let mut sizes = memory.shape.iter().rev().zip(extents.iter().rev());
        memory.shape.len() >= extents.len()
            && sizes.all(|(size, &extent)| size.is_none_or(|size| size >= extent))
    };
    let fits = |ty: Type| {
        ty.memory().is_some_and(|memory| (memory.kind, memory.element) == (kind, element) && is_roomy(memory))
    };
    let base = g.existing(fits).filter(|_| g.choices.percent(80)).unwrap_or_else(|| {
        let leading = vec![1; g.choices.of(&[0, 0, 1])];
        let size = |&extent: &u64| g.choices.of(&[None, Some(extent), Some(extent.max(8) + 4)]);
        let shape = leading.iter().chain(extents).map(size).collect();
        g.argument(memory_type(kind, shape, element))
    });
    let shape = base.ty.memory().map_or(&[][..], |memory| &memory.shape);
    let extents = std::iter::repeat_n(1, shape.len() - extents.len()).chain(extents.iter().copied());
    let indices = list(shape.iter().zip(extents).map(|(&size, extent)| start(g, size, extent)));
    (base, format!("{base}[{indices}]"))
}

/// An index at which `extent` cells fit, if they fit anywhere.
fn start(g: &mut Generator, size: Option<u64>, extent: u64) -> Name {
    let room = size.map_or(3, |size| size.saturating_sub(extent));
    if room >= 3 && g.choices.percent(25) {
        return g.argument(Type::index());
    }
    let index = g.choices.of(&[0, 0, 1, 2, room]).min(room);
    g.index_constant(index as i64)
}

fn extents(ty: Type) -> Vec<u64> {
    ty.dims().iter().copied().map(extent).collect()
}

fn load_or_store(g: &mut Generator) -> Option<()> {
    let value = g.vector(|_| true)?;
    let element = if g.choices.percent(8) { value.ty } else { value.ty.element() };
    let extents = if element.is_vector() { vec![1; value.ty.rank()] } else { extents(value.ty) };
    let (base, place) = place(g, MemoryKind::Memref, element, &extents);
    let signature = format!("{}, {}", base.ty, value.ty);
    for _ in 0..g.choices.of(&[1, 1, 2, 3]) {
        let hint = g.choices.of(&["", "", "", "", " {nontemporal = true}", " {alignment = 1 : i64}"]);
        if g.choices.percent(50) {
            g.op(value.ty, format_args!("vector.load {place}{hint}"), &signature);
        } else {
            let value = g.value(value.ty);
            g.op_with(&[], format_args!("vector.store {value}, {place}{hint}"), &signature);
        }
    }
    Some(())
}

fn masked_load_or_store(g: &mut Generator) -> Option<()> {
    let value = g.vector(|ty| ty.rank() > 0)?;
    let (base, place) = place(g, MemoryKind::Memref, value.ty.element(), &extents(value.ty));
    let mask = g.mask(value.ty.dims());
    let packs = is_fixed(value.ty) && g.choices.percent(40);
    let (operands, signature) =
        (format!("{place}, {mask}, {value}"), format!("{}, {}, {}", base.ty, mask.ty, value.ty));
    if g.choices.percent(50) {
        let name = if packs { "expandload" } else { "maskedload" };
        made(g.op(
            value.ty,
            format_args!("vector.{name} {operands}"),
            format_args!("{signature} into {}", value.ty),
        ))
    } else {
        let name = if packs { "compressstore" } else { "maskedstore" };
        made(g.op_with(&[], format_args!("vector.{name} {operands}"), signature))
    }
}

fn gather_or_scatter(g: &mut Generator) -> Option<()> {
    let value = g.vector(|ty| ty.rank() == 1 || ty.rank() > 1 && is_fixed(ty))?;
    let (ty, kind, gathers) = (value.ty, any_kind(g), g.choices.percent(60));
    let count = extents(ty).iter().product();
    let (base, place) = place(g, kind, ty.element(), &[count]);
    let offsets_type = ty.with_element(g.choices.of(&[Type::index(), Type::int(32), Type::int(16)]));
    let literal = |g: &mut Generator, order: Vec<usize>| {
        g.literal(&order.into_iter().map(|lane| Bits::from(lane as u64)).collect::<Vec<_>>(), offsets_type)
    };
    let offsets = match g.choices.below(4) {
        0 if gathers => small_numbers(g, offsets_type, 0, lanes(ty) - 1),
        1 if is_fixed(ty) => literal(g, (0..lanes(ty)).collect()),
        at if ty.is_scalable() || at == 2 && ty.rank() == 1 => {
            g.op(ty.with_element(Type::index()), "vector.step", ty.with_element(Type::index()))
        }
        _ => {
            let order = g.choices.permutation(lanes(ty));
            literal(g, order)
        }
    };
    let mask = g.mask(ty.dims());
    let operands = format!("{place} [{offsets}], {mask}, {value}");
    let signature = format!("{}, {}, {}, {ty}", base.ty, offsets.ty, mask.ty);
    made(match kind {
        _ if gathers => g.maskable(
            &[ty],
            ty.dims(),
            &format!("vector.gather {operands}"),
            &format!("{signature} into {ty}"),
        ),
        MemoryKind::Memref => g.op_with(&[], format_args!("vector.scatter {operands}"), signature),
        MemoryKind::Tensor => g.op_with(
            &[base.ty],
            format_args!("vector.scatter {operands}"),
            format_args!("{signature} -> {}", base.ty),
        ),
    })
}

/// Often it is the last transfer again, or nearly, so that reads and writes meet.
fn transfer(g: &mut Generator) -> Option<()> {
    let is_visible =
        |last: &Transfer| last.indices.iter().chain(&last.mask).all(|name| g.scope.contains(name));
    let last = g.last_transfer.clone().filter(is_visible).filter(|_| g.choices.percent(70));
    let mut transfer = last.or_else(|| new_transfer(g))?;
    let memory = transfer.base.memory()?;
    match g.choices.below(10) {
        0 => transfer.mask = None,
        1 => transfer.in_bounds.fill(false),
        2 if !memory.shape.is_empty() => {
            let dim = g.choices.below(memory.shape.len());
            transfer.indices[dim] = start(g, memory.shape[dim], 1);
            transfer.in_bounds.fill(false);
        }
        3 if transfer.map.len() > 1 && transfer.mask.is_none() => {
            let mut dims = transfer.vector.dims().to_vec();
            transfer.map.swap(0, 1);
            transfer.in_bounds.swap(0, 1);
            dims.swap(0, 1);
            transfer.vector = transfer.vector.with_dims(&dims);
        }
        _ => {}
    }
    let Transfer { vector, map, indices, mask, .. } = &transfer;
    let base = g.existing(|ty| ty == transfer.base).unwrap_or_else(|| g.argument(transfer.base));
    let in_bounds =
        list(transfer.in_bounds.iter().zip(map).map(|(&promised, dim)| promised || dim.is_none()));
    let layout = affine_map(indices.len(), map.iter().copied());
    let attributes = format!("{{in_bounds = [{in_bounds}], permutation_map = {layout}}}");
    let place = format!("{base}[{}]", list(indices));
    let maskable =
        if mask.is_some() || memory.element.is_vector() { Vec::new() } else { mask_dims(map, *vector) };
    let mask = mask.map_or(String::new(), |mask| format!(", {mask}"));
    if map.contains(&None) || g.choices.percent(45) {
        let head = format!("vector.transfer_read {place}, {}{mask} {attributes}", g.value(memory.element));
        g.maskable(&[*vector], &maskable, &head, &format!("{}, {vector}", base.ty));
    } else {
        let head = format!("vector.transfer_write {}, {place}{mask} {attributes}", g.value(*vector));
        let results = if memory.kind == MemoryKind::Tensor { &[base.ty][..] } else { &[] };
        g.maskable(results, &maskable, &head, &format!("{vector}, {}", base.ty));
    }
    g.last_transfer = Some(transfer);
    Some(())
}

fn new_transfer(g: &mut Generator) -> Option<Transfer> {
    let vector = g.vector(|ty| ty.rank() <= 3)?.ty;
    let has_vector_elements = vector.rank() > 1 && g.choices.percent(5);
    let rank = vector.rank() - usize::from(has_vector_elements);
    let base_rank = rank + g.choices.of(&[0, 0, 1]);
    let order =
        if g.choices.percent(65) { (0..base_rank).collect() } else { g.choices.permutation(base_rank) };
    let broadcasts = g.choices.of(&[0, 0, 0, 0, 40]);
    let map: Vec<_> = order[base_rank - rank..]
        .iter()
        .map(|&dim| (!g.choices.percent(broadcasts)).then_some(dim))
        .collect();

    let (mut shape, mut indices, mut in_bounds) = (Vec::new(), Vec::new(), vec![true; rank]);
    for dim in 0..base_rank {
        let axis = map.iter().position(|&mapped| mapped == Some(dim));
        let (least, most) =
            axis.map_or((1, 1), |axis| (vector.dims()[axis].size, extent(vector.dims()[axis])));
        let size = g.choices.of(&[
            None,
            Some(least),
            Some(least),
            Some(least.div_ceil(2)),
            Some(most + 1),
            Some(most + 4),
        ]);
        shape.push(size);
        indices.push(start(g, size, most));
        if let Some(axis) = axis {
            in_bounds[axis] = size.is_none_or(|size| size >= most) && g.choices.percent(55);
        }
    }
    let dims = mask_dims(&map, vector);
    let mask = (!has_vector_elements && !dims.is_empty() && g.choices.percent(25)).then(|| g.mask(&dims));
    let element = if has_vector_elements { vector.row(rank) } else { vector.element() };
    Some(Transfer { base: memory_type(any_kind(g), shape, element), vector, map, in_bounds, indices, mask })
}

/// The dimensions that are not broadcast, in the order of the base's.
fn mask_dims(map: &[Option<usize>], vector: Type) -> Vec<Dim> {
    let mut dims: Vec<_> = map.iter().zip(vector.dims()).filter(|(dim, _)| dim.is_some()).collect();
    dims.sort();
    dims.into_iter().map(|(_, &dim)| dim).collect()
}

/// Neighbouring elements that a vector would pack, reached one by one.
fn narrow_access(g: &mut Generator) -> Option<()> {
    let count = g.choices.of(&[2, 4, 8]);
    let ty = Type::fixed(&[count], Type::int(g.choices.of(&[1, 1, 4, 24])));
    let base = g.argument(memory_type(MemoryKind::Memref, vec![Some(count + 3)], ty.element()));
    let (at, value) = (start(g, Some(count + 3), count), g.value(ty));
    let mask = g.splat(1, ty.with_element(Type::int(1)));
    let (names, offsets, offsets_type) = if g.choices.percent(60) {
        let step = g.op(ty.with_element(Type::index()), "vector.step", ty.with_element(Type::index()));
        (["gather", "scatter"], format!(" [{step}]"), format!(", {}", step.ty))
    } else {
        (["expandload", "compressstore"], String::new(), String::new())
    };
    let operands = format!("{base}[{at}]{offsets}, {mask}, {value}");
    let signature = format!("{}{offsets_type}, {}, {ty}", base.ty, mask.ty);
    if g.choices.percent(50) {
        made(g.op(ty, format_args!("vector.{} {operands}", names[0]), format_args!("{signature} into {ty}")))
    } else {
        made(g.op_with(&[], format_args!("vector.{} {operands}", names[1]), signature))
    }
}

/// Its subscripts are symbols, some of them equal. The affine parser gives each name one role.
fn affine_load(g: &mut Generator) -> Option<()> {
    let (index, element) = (Type::index(), g.element());
    let mut symbols = [0, 1].map(|number| g.index_constant(number)).to_vec();
    for _ in 0..3 {
        let (left, right) = (g.choices.of(&symbols), g.choices.of(&symbols[..2]));
        symbols.push(g.op(index, format_args!("arith.addi {left}, {right}"), index));
    }
    // The roles go to distinct values, which only folding makes one.
    let order = g.choices.permutation(symbols.len());
    let [a, b, c] = [0, 1, 2].map(|at| symbols[order[at]]);
    let subscripts = match g.choices.below(3) {
        0 => format!("{a}, {b} + {c}"),
        1 => format!("{a} + symbol({b}), symbol({c})"),
        _ => format!("symbol({a}), ({b} * symbol({c})) mod 9"),
    };
    let base = g.name(memory_type(MemoryKind::Memref, vec![Some(9); 2], element));
    g.op(element, format_args!("affine.load {base}[{subscripts}]"), base.ty);
    made(g.scope.pop())
}

/// Forgets some sizes. The next transfer may go through the result.
fn cast(g: &mut Generator) -> Option<()> {
    g.existing(|ty| ty.memory().is_some()).and_then(|source| made(forget_sizes(g, source)?))
}

pub fn forget_sizes(g: &mut Generator, source: Name) -> Option<Name> {
    let memory = source.ty.memory()?;
    let shape = memory.shape.iter().map(|size| size.filter(|_| g.choices.percent(30))).collect();
    let ty = memory_type(memory.kind, shape, memory.element);
    if let Some(last) = g.last_transfer.as_mut().filter(|last| last.base == source.ty) {
        last.base = ty;
    }
    Some(g.convert(if memory.kind == MemoryKind::Memref { "memref.cast" } else { "tensor.cast" }, source, ty))
}
