//! Small kernels as a CPU runs them: loads, moves between registers, arithmetic, reductions and stores.

use super::arithmetic::binary;
use super::values::{is_float, lanes};
use super::{Generator, Maker, Name, arithmetic, control, idioms, list, made, moves, reductions, runs};
use crate::ir::{FloatFormat, Type};
use crate::soundness::interpreter::width;

pub const MAKERS: &[(usize, Maker)] = &[
    (10, |g| place(g, copy)),
    (20, |g| place(g, work_on_fields)),
    (8, |g| place(g, use_part_of_a_load)),
    (16, |g| place(g, reduce_side_by_side)),
];

/// A kernel has many ops, so a program with more values than this gets no further one.
const MAX_VALUES: usize = 40;
/// The most lanes in all the fields of a kernel.
const MAX_LANES: usize = 64;

/// Works on lanes of this type, in the loop with this counter if there is one. It may leave a value.
type Kernel = fn(&mut Generator, Type, Option<Name>) -> Option<Name>;

fn place(g: &mut Generator, kernel: Kernel) -> Option<()> {
    if g.types.len() > MAX_VALUES {
        return None;
    }
    let is_float = g.choices.percent(55);
    let element = machine_type(g, is_float);
    if g.choices.percent(30) {
        return control::loop_around(g, |g, counter| kernel(g, element, Some(counter)));
    }
    made(kernel(g, element, None))
}

fn machine_type(g: &mut Generator, is_float: bool) -> Type {
    use FloatFormat::*;
    match is_float {
        true => Type::float(g.choices.of(&[F32, F32, F32, F32, F64, F64, F16, BF16])),
        false => Type::int(g.choices.of(&[8, 16, 32, 64])),
    }
}

fn row_type(length: usize, element: Type) -> Type {
    Type::fixed(&[length as u64], element.element())
}

/// The type of each of `count` rows.
fn any_row_type(g: &mut Generator, count: usize, element: Type) -> Type {
    let length = g.choices.of(&[1, 2, 2, 2, 3, 4, 4, 4, 4, 8, 8, 8, 16, 16, 32]);
    row_type(length.min(1 << (MAX_LANES / count).ilog2()), element)
}

/// Mostly from memory, in pieces of their own or in one.
fn inputs(g: &mut Generator, ty: Type, count: usize, counter: Option<Name>) -> Vec<Name> {
    match g.choices.below(10) {
        0 | 1 => (0..count).map(|_| g.argument(ty)).collect(),
        2 | 3 => {
            let whole = runs::load(g, row_type(count * lanes(ty), ty), 1, counter)[0];
            split(g, whole, count)
        }
        _ => runs::load(g, ty, count, counter),
    }
}

/// Narrow pieces become one vector, or one vector becomes narrow pieces, or both.
fn copy(g: &mut Generator, element: Type, counter: Option<Name>) -> Option<Name> {
    let count = g.choices.of(&[2, 2, 3, 4, 4, 8]);
    let ty = any_row_type(g, count, element);
    let mut rows = inputs(g, ty, count, counter);
    if g.choices.percent(40) {
        rows = compute(g, &rows);
    }
    outputs(g, &rows, counter)
}

/// Takes 2 to 5 fields apart, computes on them and puts them together again, or does some of that.
fn work_on_fields(g: &mut Generator, element: Type, counter: Option<Name>) -> Option<Name> {
    let count = g.choices.of(&[2, 2, 3, 3, 4, 4, 5]);
    let ty = any_row_type(g, count, element);
    let (mut rows, length) = (inputs(g, ty, count, counter), lanes(ty));
    let (separates, mixes) = g.choices.of(&[(true, true), (true, false), (false, true)]);
    if separates {
        rows = transpose(g, &rows, count, count);
    }
    if separates && mixes || g.choices.percent(50) {
        rows = compute(g, &rows);
    }
    if mixes {
        let pieces = g.choices.of(&[1, count, if length <= 8 { length } else { count }]);
        rows = transpose(g, &rows, length, pieces);
    }
    outputs(g, &rows, counter)
}

fn use_part_of_a_load(g: &mut Generator, element: Type, counter: Option<Name>) -> Option<Name> {
    let length = g.choices.of(&[2, 4, 8, 8, 16, 16, 32]);
    let whole = runs::load(g, row_type(length, element), 1, counter)[0];
    let parts = (0..g.choices.of(&[1, 1, 1, 2])).map(|_| match g.choices.below(4) {
        0 => moves::extract_slice(g, whole),
        1 => {
            let size = (length / g.choices.of(&[2, 4])).max(1);
            let start = g.choices.below(length / size) * size;
            slice(g, whole, start, size)
        }
        _ => {
            let lane = g.choices.below(length);
            g.extract(whole, &lane.to_string(), element)
        }
    });
    Vec::from_iter(parts).pop()
}

fn reduce_side_by_side(g: &mut Generator, element: Type, counter: Option<Name>) -> Option<Name> {
    let count = g.choices.of(&[2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8]);
    let (ty, totals) = (any_row_type(g, count, element), row_type(count, element));
    let mut rows = inputs(g, ty, count, counter);
    if g.choices.percent(30) {
        rows = transpose(g, &rows, count, count);
    }
    if g.choices.percent(35) {
        let factor = g.argument(ty);
        rows = rows.iter().map(|&row| binary(g, "mul", row, factor)).collect();
    }
    let kind = if g.choices.percent(50) { "add" } else { reductions::combiner(g, element) };
    let accumulated = g.choices.of(&[0, 0, 0, 100, 100, 50]);
    let starts = (accumulated > 0 && g.choices.percent(50)).then(|| g.value(totals));
    let mut results = Vec::new();
    for (at, row) in rows.into_iter().enumerate() {
        let kind = if g.choices.percent(3) { reductions::combiner(g, element) } else { kind };
        let accumulator = g.choices.percent(accumulated).then(|| match starts {
            Some(starts) => g.extract(starts, &at.to_string(), element),
            None => g.value(element),
        });
        let head = format!("vector.reduction <{kind}>, {}", list([row].into_iter().chain(accumulator)));
        results.push(g.op(element, head, format_args!("{ty} into {element}")));
    }
    match g.choices.below(10) {
        0 if counter.is_none() => None,
        0 | 1 => results.into_iter().reduce(|total, result| binary(g, "add", total, result)),
        _ => {
            let gathered = idioms::gather(g, &results, totals);
            outputs(g, &[gathered], counter)
        }
    }
}

/// Stores the rows, or else leaves them as one value.
fn outputs(g: &mut Generator, rows: &[Name], counter: Option<Name>) -> Option<Name> {
    let rows = if g.choices.percent(35) { &[join(g, rows)][..] } else { rows };
    match rows {
        &[whole] if g.choices.percent(50) => return Some(whole),
        _ => runs::store(g, rows, counter),
    }
    None
}

/// The same steps on each row: arithmetic, which may be in lanes of another width.
fn compute(g: &mut Generator, rows: &[Name]) -> Vec<Name> {
    let element = rows[0].ty.element();
    let inner = if g.choices.percent(40) { machine_type(g, is_float(element)) } else { element };
    let outer = g.choices.of(&[element, element, inner]);
    let extension = g.choices.of(&["arith.extsi", "arith.extui"]);
    let rows: Vec<Name> = rows.iter().map(|&row| resize(g, row, inner, extension)).collect();
    let invariant = g.choices.percent(50).then(|| g.fresh(rows[0].ty));
    let (usual, others) = (g.choices.of(&["add", "sub", "mul"]), g.choices.of(&[0, 0, 50]));
    let result = |at: usize| {
        let (left, right) = (rows[at], invariant.unwrap_or(rows[(at + 1) % rows.len()]));
        let other = g.choices.percent(others).then(|| arithmetic::elementwise(g, left, Some(right)));
        let result = other.flatten().unwrap_or_else(|| binary(g, usual, left, right));
        resize(g, result, outer, extension)
    };
    (0..rows.len()).map(result).collect()
}

/// `row` with lanes as wide as `element`. Integers grow by `extension`.
fn resize(g: &mut Generator, row: Name, element: Type, extension: &str) -> Name {
    let name = match (width(row.ty).cmp(&width(element)), is_float(element)) {
        (order, _) if order.is_eq() => return row,
        (order, true) if order.is_lt() => "arith.extf",
        (order, false) if order.is_lt() => extension,
        (_, true) => "arith.truncf",
        (_, false) => "arith.trunci",
    };
    g.convert(name, row, row.ty.with_element(element))
}

/// Reads the lanes of `rows` as a matrix with this many columns, and cuts its transpose into `pieces`.
fn transpose(g: &mut Generator, rows: &[Name], columns: usize, pieces: usize) -> Vec<Name> {
    let (ty, total) = (rows[0].ty, rows.len() * lanes(rows[0].ty));
    let (height, piece) = (total / columns, row_type(total / pieces, ty));
    if let (&[left, right], 2) = (rows, height)
        && g.choices.percent(60)
    {
        let flat = row_type(total, ty);
        let whole =
            g.op(flat, format_args!("vector.interleave {left}, {right}"), format_args!("{ty} -> {flat}"));
        return split(g, whole, pieces);
    }
    let whole = join(g, rows);
    if (columns, pieces) == (2, 2) && g.choices.percent(60) {
        let signature = format!("{} -> {piece}", whole.ty);
        return g.op_with(&[piece; 2], format_args!("vector.deinterleave {whole}"), signature);
    } else if g.choices.percent(40) {
        let order: Vec<usize> = (0..total).map(|at| at % height * columns + at / height).collect();
        return order.chunks(total / pieces).map(|mask| shuffle(g, whole, whole, mask)).collect();
    }
    let [from, to] = [[height, columns], [columns, height]]
        .map(|shape| Type::fixed(&shape.map(|it| it as u64), ty.element()));
    let matrix = g.convert("vector.shape_cast", whole, from);
    let matrix = g.op(to, format_args!("vector.transpose {matrix}, [1, 0]"), format_args!("{from} to {to}"));
    if pieces == columns {
        return (0..pieces).map(|at| g.extract(matrix, &at.to_string(), piece)).collect();
    }
    let whole = g.convert("vector.shape_cast", matrix, whole.ty);
    split(g, whole, pieces)
}

/// The rows end to end.
fn join(g: &mut Generator, rows: &[Name]) -> Name {
    let (ty, length) = (rows[0].ty, lanes(rows[0].ty));
    let flat = row_type(rows.len() * length, ty);
    if rows.len() <= 2 || g.choices.percent(25) {
        let append = |whole: Name, &row| shuffle(g, whole, row, &Vec::from_iter(0..lanes(whole.ty) + length));
        return rows[1..].iter().fold(rows[0], append);
    } else if g.choices.percent(30) {
        let empty = g.op(flat, "ub.poison", flat);
        return rows.iter().enumerate().fold(empty, |whole, (at, row)| {
            let place = format!("{{offsets = [{}], strides = [1]}}", at * length);
            let head = format!("vector.insert_strided_slice {row}, {whole} {place}");
            g.op(flat, head, format_args!("{ty} into {flat}"))
        });
    }
    let matrix = Type::fixed(&[rows.len() as u64, length as u64], ty.element());
    let empty = g.op(matrix, "ub.poison", matrix);
    let matrix =
        rows.iter().enumerate().fold(empty, |whole, (at, &row)| g.insert(row, whole, &at.to_string()));
    g.convert("vector.shape_cast", matrix, flat)
}

fn split(g: &mut Generator, whole: Name, pieces: usize) -> Vec<Name> {
    let size = lanes(whole.ty) / pieces;
    if pieces == 1 { vec![whole] } else { (0..pieces).map(|at| slice(g, whole, at * size, size)).collect() }
}

fn slice(g: &mut Generator, whole: Name, start: usize, size: usize) -> Name {
    if g.choices.percent(30) {
        return shuffle(g, whole, whole, &Vec::from_iter(start..start + size));
    }
    let (ty, window) =
        (row_type(size, whole.ty), format!("offsets = [{start}], sizes = [{size}], strides = [1]"));
    g.op(
        ty,
        format_args!("vector.extract_strided_slice {whole} {{{window}}}"),
        format_args!("{} to {ty}", whole.ty),
    )
}

fn shuffle(g: &mut Generator, left: Name, right: Name, mask: &[usize]) -> Name {
    let head = format!("vector.shuffle {left}, {right} [{}]", list(mask));
    g.op(row_type(mask.len(), left.ty), head, format_args!("{}, {}", left.ty, right.ty))
}
