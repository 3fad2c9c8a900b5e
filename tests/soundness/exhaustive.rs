//! Every pair of moves on small shapes, and a sample of the triples, under each target.

use lanefold::soundness::{Checker, Verdict};
use lanefold::{Dim, Type};
use rayon::prelude::*;

use crate::{canonical, canonicalizers, parse};

const MAX_LANES: u64 = 6;

/// An op on `%in` that defines `%out`. Another operand is `%other`, which is an argument of its own.
#[derive(Clone)]
struct Move {
    text: String,
    other: Option<Type>,
    result: Type,
}

#[test]
fn every_pair_on_fixed_shapes_is_proved() {
    let sources: [&[u64]; 8] = [&[], &[1], &[2], &[4], &[1, 2], &[2, 1], &[2, 2], &[2, 3]];
    let sources = sources.map(|sizes| Type::fixed(sizes, Type::f32()));
    check_all(&pairs(sources.into_iter().chain([Type::f32()])), |verdict| *verdict == Verdict::Proved);
}

#[test]
fn every_pair_on_scalable_shapes_holds() {
    let (one, two, some) = (Dim::fixed(1), Dim::fixed(2), Dim::scalable);
    let sources: [&[Dim]; 5] = [&[some(1)], &[some(2)], &[one, some(1)], &[two, some(2)], &[some(1), two]];
    check_all(&pairs(sources.map(|dims| Type::vector(dims, Type::f32()))), Verdict::holds);
}

#[test]
fn sampled_triples_are_proved() {
    let mut rng = fastrand::Rng::with_seed(3);
    let sources: [&[u64]; 6] = [&[3], &[6], &[2, 2], &[3, 2], &[1, 3], &[2, 1, 2]];
    let triple = |_| {
        let source = Type::fixed(rng.choice(sources).unwrap(), Type::f32());
        let mut chain: Vec<Move> = Vec::new();
        for _ in 0..3 {
            chain.push(rng.choice(moves(chain.last().map_or(source, |last| last.result))).unwrap());
        }
        function(source, &chain)
    };
    check_all(&(0..1000).map(triple).collect::<Vec<_>>(), |verdict| *verdict == Verdict::Proved);
}

fn check_all(functions: &[String], is_enough: fn(&Verdict) -> bool) {
    assert!(functions.len() >= 1000, "only {} functions", functions.len());
    let canonicalizers = canonicalizers();
    functions.par_iter().for_each(|text| {
        let before = parse(text);
        let mut outputs =
            canonicalizers.iter().map(|canonicalizer| canonical(canonicalizer, text)).collect::<Vec<_>>();
        outputs.dedup();
        for output in outputs {
            let verdict = &Checker::new().trials(4).run(&before, &parse(&output)).unwrap()[0].verdict;
            assert!(is_enough(verdict), "{verdict}\n{text}{output}");
        }
    });
}

fn pairs(sources: impl IntoIterator<Item = Type>) -> Vec<String> {
    let firsts =
        sources.into_iter().flat_map(|source| moves(source).into_iter().map(move |first| (source, first)));
    let seconds = |(source, first): (Type, Move)| {
        moves(first.result).into_iter().map(move |second| function(source, &[first.clone(), second]))
    };
    firsts.flat_map(seconds).collect()
}

fn function(source: Type, chain: &[Move]) -> String {
    let (mut arguments, mut ops) = (format!("%v0: {source}"), String::new());
    for (at, Move { text, other, .. }) in chain.iter().enumerate() {
        arguments.extend(other.map(|ty| format!(", %other{at}: {ty}")));
        let out = if at + 1 == chain.len() { "%r".into() } else { format!("%v{}", at + 1) };
        let text = text.replace("%other", &format!("%other{at}")).replace("%unused", &format!("%unused{at}"));
        ops += &text.replace("%in", &format!("%v{at}")).replace("%out", &out);
        ops.push('\n');
    }
    crate::function(&arguments, &ops, chain[chain.len() - 1].result.as_ref())
}

/// Every move of a value of type `ty` whose result is small.
fn moves(ty: Type) -> Vec<Move> {
    let mut all = Vec::new();
    let mut add = |result: Type, other: Option<Type>, text: String| {
        if result.min_lanes() <= Some(MAX_LANES) && result.rank() <= 3 {
            let text = if text.starts_with('%') { text } else { format!("%out = vector.{text}") };
            all.push(Move { text, other, result });
        }
    };
    let (dims, two) = (ty.dims(), Dim::fixed(2));
    let stretched: Vec<Dim> = dims.iter().map(|&dim| if dim.is_unit() { two } else { dim }).collect();
    for to in [[&[two], dims].concat(), [&[Dim::fixed(1)], dims].concat(), stretched]
        .map(|dims| ty.with_dims(&dims))
    {
        add(to, None, format!("broadcast %in : {ty} to {to}"));
    }
    // The value as the last row of a larger one.
    let outer = ty.with_dims(&[&[two], dims].concat());
    if !ty.is_vector() {
        add(outer, Some(ty), format!("from_elements %other, %in : {outer}"));
    }
    if !ty.is_vector() || ty.rank() > 0 {
        add(outer, Some(outer), format!("insert %in, %other[1] : {ty} into {outer}"));
    }
    if !ty.is_vector() {
        return all;
    }

    for depth in ty.rank().min(1)..=ty.rank() {
        let row = ty.row(depth);
        let poison = (depth == 1).then(|| vec![-1]);
        for at in
            product(dims[..depth].iter().map(|dim| (0..dim.size as i64).collect())).into_iter().chain(poison)
        {
            add(row, None, format!("extract %in{at:?} : {row} from {ty}"));
            add(ty, Some(row), format!("insert %other, %in{at:?} : {row} into {ty}"));
        }
    }
    for to in reshapes(ty) {
        add(to, None, format!("shape_cast %in : {ty} to {to}"));
    }
    for order in product(vec![(0..ty.rank()).collect(); ty.rank()]) {
        if (0..ty.rank()).all(|axis| order.contains(&axis)) && !order.is_sorted() {
            let to = ty.with_dims(&order.iter().map(|&axis| dims[axis]).collect::<Vec<_>>());
            add(to, None, format!("transpose %in, {order:?} : {ty} to {to}"));
        }
    }
    for window in product(dims.iter().map(|&dim| windows(dim))) {
        let (offsets, part): (Vec<u64>, Vec<Dim>) = window.into_iter().unzip();
        let (sizes, strides) = (part.iter().map(|dim| dim.size).collect::<Vec<_>>(), vec![1; ty.rank()]);
        let (part, place) = (ty.with_dims(&part), format!("offsets = {offsets:?}, strides = {strides:?}"));
        if part != ty {
            add(
                part,
                None,
                format!("extract_strided_slice %in {{{place}, sizes = {sizes:?}}} : {ty} to {part}"),
            );
            add(ty, Some(part), format!("insert_strided_slice %other, %in {{{place}}} : {part} into {ty}"));
        }
    }
    let (last, leading) = dims.split_last().map_or((Dim::fixed(1), dims), |(&last, leading)| (last, leading));
    let with_last = |size| ty.with_dims(&[leading, &[Dim { size, ..last }]].concat());
    let doubled = with_last(2 * last.size);
    add(doubled, Some(ty), format!("interleave %in, %other : {ty} -> {doubled}"));
    if last.size % 2 == 0 {
        let half = with_last(last.size / 2);
        add(half, None, format!("%out, %unused = vector.deinterleave %in : {ty} -> {half}"));
        add(half, None, format!("%unused, %out = vector.deinterleave %in : {ty} -> {half}"));
    }
    if !ty.is_scalable() {
        let count = ty.min_lanes().unwrap() as usize;
        let results: String = (1..count).map(|lane| format!("%unused_{lane}, ")).collect();
        add(ty.element(), None, format!("{results}%out = vector.to_elements %in : {ty}"));
        // Of all masks: one row, rows of both operands in either order, poison with a repeat, and a reversal.
        let rows = dims.first().map_or(1, |dim| dim.size as i64);
        let reversed = (0..rows).rev().collect();
        for mask in
            [vec![rows - 1], vec![0, rows], vec![2 * rows - 1, 0], vec![-1, rows - 1, rows - 1], reversed]
        {
            let to =
                ty.with_dims(&[&[Dim::fixed(mask.len() as u64)], dims.get(1..).unwrap_or_default()].concat());
            add(to, Some(ty), format!("shuffle %in, %other {mask:?} : {ty}, {ty}"));
        }
    }
    all
}

/// The other shapes of up to two dimensions with as many lanes.
fn reshapes(ty: Type) -> Vec<Type> {
    let (lanes, scalable) = (ty.min_lanes().unwrap(), ty.is_scalable());
    let mut shapes = vec![vec![Dim { size: lanes, scalable }]];
    shapes.extend((lanes == 1 && !scalable).then(Vec::new));
    for rows in (1..=lanes).filter(|rows| lanes % rows == 0) {
        shapes.push(vec![Dim::fixed(rows), Dim { size: lanes / rows, scalable }]);
        shapes.extend(scalable.then(|| vec![Dim::scalable(rows), Dim::fixed(lanes / rows)]));
    }
    shapes.iter().map(|dims| ty.with_dims(dims)).filter(|&to| to != ty).collect()
}

/// Each offset and size in a dimension. A scalable one is taken whole.
fn windows(dim: Dim) -> Vec<(u64, Dim)> {
    let sizes = if dim.scalable { dim.size } else { 1 }..=dim.size;
    sizes.flat_map(|size| (0..=dim.size - size).map(move |offset| (offset, Dim { size, ..dim }))).collect()
}

/// Every way to pick one item of each list.
fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |picks, list| {
        let extend = |pick: &Vec<T>| {
            list.iter().map(|item| [&pick[..], std::slice::from_ref(item)].concat()).collect::<Vec<_>>()
        };
        picks.iter().flat_map(extend).collect()
    })
}
