//! Prints the inherent attributes of a modelled op as its generic form has them.

use super::attributes::{
    entry, separated, write_constant, write_contraction, write_fastmath, write_inherent, write_kind,
    write_map,
};
use crate::ir::{Flags, Function, Op, Position, Transfer, Type};
use crate::text::number::write_int;

/// The dictionary of `<{...}>`, with its braces. What it leaves out has MLIR's default value.
pub fn write_properties(op: &Op, operands: &[Type], result: Option<Type>) -> String {
    let mut text = String::from("{");
    let out = &mut text;
    match op {
        Op::Constant(constant) => {
            entry(out, "value =");
            result.into_iter().for_each(|ty| write_constant(out, constant, ty));
        }
        Op::Poison => entry(out, "value = #ub.poison"),
        Op::Extract(position) | Op::Insert(position) => {
            write_array(out, "static_position", "i64", position.raw())
        }
        Op::Affine(_, map) => entry(out, &format!("map = {map}")),
        Op::Shuffle(mask) => write_array(out, "mask", "i64", mask),
        Op::Transpose(permutation) => write_array(out, "permutation", "i64", permutation),
        Op::ConstantMask(sizes) => write_array(out, "mask_dim_sizes", "i64", sizes),
        &Op::ScalableExtract(at) | &Op::ScalableInsert(at) => write_number(out, "pos", at as i64, "i64"),
        Op::Lanewise(lanewise) => {
            if matches!(lanewise.function, Function::CmpI | Function::CmpF) {
                write_number(out, "predicate", lanewise.flags.predicate.into(), "i64");
            }
            write_flags(out, lanewise.flags);
        }
        &Op::Reduction { kind, fastmath } => {
            write_kind(out, kind);
            write_flags(out, Flags { fastmath, ..Flags::default() });
        }
        Op::MultiReduction(kind, dims) => {
            write_kind(out, *kind);
            write_array(out, "reduction_dims", "i64", dims);
        }
        Op::Contract(contraction) => write_contraction(out, contraction, ["#vector.iterator_type<", ">"]),
        Op::TransferRead(transfer) => write_transfer(out, transfer, operands, 1),
        Op::TransferWrite(transfer) => write_transfer(out, transfer, operands, 2),
        Op::Flatten => {
            let size = result.and_then(Type::memory).and_then(|flat| flat.shape[0]);
            write_array(out, "operandSegmentSizes", "i32", &[1, 0, size.is_none().into(), 0]);
            write_array(out, "static_offsets", "i64", &[0]);
            write_array(out, "static_sizes", "i64", &[size.map_or(Position::DYNAMIC, |size| size as i64)]);
            write_array(out, "static_strides", "i64", &[1]);
        }
        // The custom form of the others has the same dictionary.
        _ => write_inherent(out, op, || operands.into(), result),
    }
    text + "}"
}

fn write_flags(out: &mut String, flags: Flags) {
    if flags.exact {
        entry(out, "isExact");
    }
    if let Some(mode) = flags.rounding {
        write_number(out, "roundingmode", mode.into(), "i32");
    }
    if flags.nsw || flags.nuw {
        entry(out, "overflowFlags = #arith.overflow<");
        separated(
            out,
            flags.nsw.then_some("nsw").into_iter().chain(flags.nuw.then_some("nuw")),
            String::push_str,
        );
        out.push('>');
    }
    if flags.fastmath != 0 {
        entry(out, "fastmath = ");
        write_fastmath(out, "#arith.fastmath", flags.fastmath);
    }
}

/// `index_segment` is the place of the indices among the operand segments.
fn write_transfer(out: &mut String, transfer: &Transfer, operands: &[Type], index_segment: usize) {
    let rank = operands.iter().find_map(|ty| ty.memory()).map_or(0, |base| base.shape.len());
    entry(out, "in_bounds = [");
    separated(out, &transfer.in_bounds, |out, &inside| out.push_str(if inside { "true" } else { "false" }));
    out.push_str("], permutation_map = ");
    write_map(out, rank, transfer.map.iter().copied());
    let mut segments = [1, 1, 1, i64::from(transfer.masked)];
    segments[index_segment] = rank as i64;
    write_array(out, "operandSegmentSizes", "i32", &segments);
}

fn write_array(out: &mut String, name: &str, element: &str, items: &[i64]) {
    entry(out, name);
    out.extend([" = array<", element, if items.is_empty() { "" } else { ": " }]);
    separated(out, items.iter().copied(), write_int);
    out.push('>');
}

fn write_number(out: &mut String, name: &str, number: i64, ty: &str) {
    entry(out, name);
    out.push_str(" = ");
    write_int(out, number);
    out.extend([" : ", ty]);
}
