//! The verifiers of MLIR 22 that look at what defines an operand.
//!
//! Those that ask for an op which we never replace, such as `spirv.Constant` or `acc.copyin`, need no row.

use super::affine::{Standing, Standings};
use super::{Condition, Demand};
use crate::ir::{Def, OpId};
use crate::module::Module;

/// The demands of an opaque op.
pub fn demands(module: &Module, op: OpId, standings: &mut Standings) -> Vec<Demand> {
    let row: fn(&User) -> Option<Vec<Demand>> = match module.op_name(op) {
        "scf.parallel" => parallel_steps,
        "linalg.pack" | "linalg.unpack" => tile_sizes,
        "sparse_tensor.push_back" => |_| Some(on([3], Condition::Within(1..=i64::MAX))),
        "sparse_tensor.lvl" => level,
        "sparse_tensor.sort" => sorted_length,
        "sparse_tensor.yield" => absent_value,
        // The pitch and the width of the matrix.
        "xevm.blockload2d" | "xevm.blockstore2d" | "xevm.blockprefetch2d" => {
            |_| Some(on([3], Condition::AtLeast(1)))
        }
        "affine.apply" => applied_symbols,
        "affine.min"
        | "affine.max"
        | "affine.yield"
        | "affine.delinearize_index"
        | "affine.linearize_index" => {
            return Vec::new();
        }
        name if name.starts_with("affine.") => return subscripts(module, op, standings),
        // Shifts, zero points and paddings. A constant can hide behind a `tensor.cast`.
        name if name.starts_with("tosa.") => |user| Some(on(0..user.operands(), Condition::Computed)),
        _ => return Vec::new(),
    };
    let user = User { module, op };
    if !(0..user.operands()).any(|operand| user.may_change(operand))
        && module.op_name(op) != "sparse_tensor.yield"
    {
        return Vec::new();
    }
    // Where the op is not written as we expect, none of its operands becomes a constant.
    let mut demands = row(&user).unwrap_or_else(|| on(0..user.operands(), Condition::Computed));
    demands.retain(|demand| demand.operands().all(|operand| operand < user.operands()));
    demands
}

fn on(operands: impl IntoIterator<Item = usize>, condition: Condition) -> Vec<Demand> {
    operands.into_iter().map(|operand| Demand { operand, condition: condition.clone() }).collect()
}

fn parallel_steps(user: &User) -> Option<Vec<Demand>> {
    let text = user.text();
    let (first, count) = match text.split_once(")step(") {
        Some((_, rest)) => (user.operand_at(rest)?, rest.split_once(')')?.0.matches('%').count()),
        None => {
            let count = list(&text, "operandSegmentSizes")?.next()?.parse::<u32>().ok()? as usize;
            (2 * count, count.min(user.operands()))
        }
    };
    Some(on(first..first + count, Condition::Within(1..=i64::MAX)))
}

/// No tile is 0, and one that is packed without padding divides its dimension.
fn tile_sizes(user: &User) -> Option<Vec<Demand>> {
    let text = user.text();
    let (first, is_padded, is_dynamic): (_, _, Vec<bool>) = match list(&text, "static_inner_tiles") {
        Some(tiles) => {
            let is_dynamic: Vec<bool> = tiles.map(|tile| tile.parse() == Ok(i64::MIN)).collect();
            let first = user.operands().checked_sub(is_dynamic.iter().filter(|&&it| it).count())?;
            (first, first > 2, is_dynamic)
        }
        None => (
            user.operand_at(text.split_once("inner_tiles=")?.1)?,
            text.contains("padding_value("),
            list(&text, "inner_tiles")?.map(|tile| tile == "%").collect(),
        ),
    };
    let must_divide = !is_padded && user.module.op_name(user.op) == "linalg.pack";
    let shape = shapes(&text, "tensor<").nth_back(if text.starts_with('"') { 2 } else { 1 })?;
    let tiled = list(&text, "inner_dims_pos")?.zip(is_dynamic).filter(|&(_, is_dynamic)| is_dynamic);
    let demand = |((dim, _), operand): ((&str, bool), usize)| {
        let size = shape.get(dim.parse::<usize>().ok()?)?.filter(|_| must_divide);
        Some(Demand { operand, condition: Condition::Divides(size.unwrap_or(0)) })
    };
    tiled.zip(first..).map(demand).collect()
}

/// The level exists. There are at least as many as dimensions.
fn level(user: &User) -> Option<Vec<Demand>> {
    let rank = shapes(&user.text(), "tensor<").next_back()?.len() as i64;
    Some(on([1], Condition::Within(0..=rank - 1)))
}

/// The buffers have room for that many entries, of which those in the first have several elements.
fn sorted_length(user: &User) -> Option<Vec<Demand>> {
    let text = user.text();
    let carried = match text.split_once("ny=") {
        Some((_, rest)) => i64::from(rest.split([':', ',', '}']).next()?.parse::<u32>().ok()?),
        None => 0,
    };
    let widths = [map_dimensions(&text)? as i64 + carried].into_iter().chain(std::iter::repeat(1));
    let room = shapes(&text, "memref<")
        .zip(widths)
        .filter_map(|(shape, width)| (*shape.first()?)?.checked_div(width));
    Some(on([0], Condition::Within(0..=room.min().unwrap_or(i64::MAX))))
}

/// What the `absent` region of a `sparse_tensor.unary` yields. It is the one without arguments.
fn absent_value(user: &User) -> Option<Vec<Demand>> {
    let ir = user.module.ir();
    let block = &ir[ir[user.op].block];
    let is_absent =
        block.arguments.is_empty() && user.module.op_name(ir[block.region].parent?) == "sparse_tensor.unary";
    Some(on(is_absent.then_some(0), Condition::Invariant))
}

/// A symbol of `affine.apply` may be any `index` but a dimension.
fn applied_symbols(user: &User) -> Option<Vec<Demand>> {
    // A module that was built prints a modelled map with dimensions alone.
    let text = Some(user.text()).filter(|text| text != "affine.apply");
    let symbols = text.map_or(Some(user.operands()), |text| map_dimensions(&text))?..user.operands();
    Some(on(symbols.filter(|&operand| user.may_change(operand)), Condition::NoDimension))
}

/// Subscripts, bounds and conditions stay dimensions or symbols.
fn subscripts(module: &Module, op: OpId, standings: &mut Standings) -> Vec<Demand> {
    let user = User { module, op };
    let demand = |operand: usize| {
        let standing = standings.of(module.ir()[op].operands[operand], op);
        (standing > Standing::Neither).then_some(Demand { operand, condition: Condition::Affine(standing) })
    };
    // What a loop carries is no subscript.
    (0..module.ir().own_operands(op).len())
        .filter(|&operand| user.may_change(operand))
        .filter_map(demand)
        .collect()
}

/// An op in custom or generic form.
struct User<'m> {
    module: &'m Module,
    op: OpId,
}

impl User<'_> {
    fn operands(&self) -> usize {
        self.module.ir()[self.op].operands.len()
    }

    /// Whether a run could replace the operand, or what it is computed from.
    fn may_change(&self, operand: usize) -> bool {
        let ir = self.module.ir();
        match ir[ir[self.op].operands[operand]].def {
            Def::Result(op) => !ir[op].operands.is_empty() || ir[op].role.is_structured(),
            Def::Argument(block) => {
                let region = &ir[ir[block].region];
                region.blocks[0] != block || region.parent.is_some_and(|op| ir[op].role.is_structured())
            }
        }
    }

    /// Its text with `%` for each value, and without spaces or aliases.
    fn text(&self) -> String {
        self.module.blanked(self.op).split_whitespace().collect()
    }

    /// The number of the first operand in `rest`, an end of its text. Earlier names may be region arguments.
    fn operand_at(&self, rest: &str) -> Option<usize> {
        self.operands().checked_sub(rest.matches('%').count())
    }
}

/// The items of `name=[a,b]` or `name=array<i64:a,b>`.
fn list<'t>(text: &'t str, name: &str) -> Option<impl Iterator<Item = &'t str> + use<'t>> {
    let rest = text.split_once(name)?.1.strip_prefix('=')?;
    let items = rest[..rest.find([']', '>'])?].split_once(['[', ':']).map_or("", |(_, items)| items);
    Some(items.split_terminator(','))
}

/// The sizes of each type in `text` that opens with `start`.
fn shapes<'t>(text: &'t str, start: &'t str) -> impl DoubleEndedIterator<Item = Vec<Option<i64>>> {
    let size = |size: &str| if size == "?" { Some(None) } else { size.parse().ok().map(Some) };
    let shapes = text.split(start).skip(1).map(|rest| rest.split('x').map_while(size).collect());
    shapes.collect::<Vec<_>>().into_iter()
}

/// The number of dimensions of the first affine map in `text`.
fn map_dimensions(text: &str) -> Option<usize> {
    Some(text.split_once("affine_map<(")?.1.split_once(')')?.0.split_terminator(',').count())
}
