//! Prints the inherent attributes of modelled ops.

use smallvec::SmallVec;

use crate::ir::{
    Access, Bits, Combiner, Constant, Contraction, Flags, Op, Signature, Transfer, Type, TypeKind,
};
use crate::text::number::{write_int, write_lane};
use crate::text::syntax::{self, FAST, FASTMATH, Part, ROUNDING};

/// `mlir-opt` prints a constant of more lanes in hexadecimal.
const LISTED_LANES: usize = 100;

/// Prints a part of the custom form that is an attribute without its name.
pub fn write_inline(out: &mut String, part: Part, op: &Op) {
    match (part, op) {
        (
            Part::List,
            Op::Shuffle(list) | Op::Transpose(list) | Op::ConstantMask(list) | Op::MultiReduction(_, list),
        ) => {
            write_list(out, list.iter().copied());
        }
        (Part::List, &Op::ScalableExtract(position) | &Op::ScalableInsert(position)) => {
            write_list(out, [position as i64])
        }
        (Part::Kind, Op::Reduction { kind, .. } | Op::MultiReduction(kind, _)) => {
            out.extend([" <", kind.name(), ">"])
        }
        (Part::Predicate, Op::Lanewise(lanewise)) => {
            out.extend([" ", syntax::predicates(lanewise.function)[usize::from(lanewise.flags.predicate)]]);
        }
        (Part::Flags, Op::Lanewise(lanewise)) => write_flags(out, lanewise.flags),
        (Part::Flags, &Op::Reduction { fastmath, .. }) => write_fastmath(out, " fastmath", fastmath),
        _ => {}
    }
}

fn write_flags(out: &mut String, flags: Flags) {
    out.push_str(if flags.exact { " exact" } else { "" });
    if let Some(mode) = flags.rounding {
        out.extend([" ", ROUNDING[usize::from(mode)]]);
    }
    out.push_str(match (flags.nsw, flags.nuw) {
        (false, false) => "",
        (true, false) => " overflow<nsw>",
        (false, true) => " overflow<nuw>",
        (true, true) => " overflow<nsw, nuw>",
    });
    write_fastmath(out, " fastmath", flags.fastmath);
}

pub fn write_fastmath(out: &mut String, before: &str, bits: u8) {
    if bits != 0 {
        let names: Vec<_> =
            (0..).zip(FASTMATH).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| name).collect();
        out.extend([before, "<", &if bits == FAST { "fast".to_owned() } else { names.join(",") }, ">"]);
    }
}

/// Prints ` {inherent, annotations}`, unless there are neither.
pub fn write_dictionary(out: &mut String, annotations: &str, inherent: impl FnOnce(&mut String)) {
    out.push_str(" {");
    let start = out.len();
    inherent(out);
    if !annotations.is_empty() {
        entry(out, annotations);
    }
    if out.len() == start { out.truncate(start - 2) } else { out.push('}') }
}

/// Starts an entry of the open dictionary.
pub fn entry(out: &mut String, text: &str) {
    out.push_str(if out.ends_with('{') { "" } else { ", " });
    out.push_str(text);
}

/// Prints the inherent attributes that the custom form has no other place for.
pub fn write_inherent(
    out: &mut String,
    op: &Op,
    operands: impl Fn() -> SmallVec<[Type; 4]>,
    result: Option<Type>,
) {
    match op {
        Op::ExtractSlice(offsets) | Op::InsertSlice(offsets) => {
            entry(out, "offsets = ");
            write_list(out, offsets.iter().copied());
            let mut sliced = offsets.len();
            if let (Op::ExtractSlice(_), Some(result)) = (op, result) {
                entry(out, "sizes = ");
                write_list(out, result.dims()[..sliced].iter().map(|dim| dim.size as i64));
            } else {
                sliced = operands()[0].rank();
            }
            entry(out, "strides = ");
            write_list(out, std::iter::repeat_n(1, sliced));
        }
        Op::Lanewise(lanewise) if lanewise.function.signature() == Signature::Classify => {
            write_fastmath(out, "fastmath = #arith.fastmath", lanewise.flags.fastmath);
        }
        Op::Contract(contraction) => write_contraction(out, contraction, ["\"", "\""]),
        &Op::OuterProduct(kind) if kind != Combiner::Add || operands().len() > 2 => write_kind(out, kind),
        Op::Load(access) | Op::Store(access) | Op::MaskedLoad(access) | Op::MaskedStore(access) => {
            write_access(out, *access)
        }
        Op::ExpandLoad(access) | Op::CompressStore(access) | Op::Gather(access) | Op::Scatter(access) => {
            write_access(out, *access)
        }
        Op::TransferRead(transfer) | Op::TransferWrite(transfer) => {
            let base = operands().into_iter().find_map(Type::memory);
            write_transfer(out, transfer, base.map_or(0, |base| base.shape.len()));
        }
        _ => {}
    }
}

/// The two forms write other text `around` the name of an iterator's type.
pub fn write_contraction(out: &mut String, contraction: &Contraction, around: [&str; 2]) {
    entry(out, "indexing_maps = [");
    separated(out, &contraction.maps, |out, map| {
        write_map(out, contraction.reduces.len(), map.iter().map(|&iterator| Some(iterator as u32)));
    });
    out.push_str("], iterator_types = [");
    separated(out, &contraction.reduces, |out, &reduces| {
        out.extend([around[0], if reduces { "reduction" } else { "parallel" }, around[1]]);
    });
    out.push(']');
    write_kind(out, contraction.kind);
}

pub fn write_kind(out: &mut String, kind: Combiner) {
    entry(out, "kind = #vector.kind<");
    out.extend([kind.name(), ">"]);
}

fn write_access(out: &mut String, access: Access) {
    if let Some(alignment) = access.alignment {
        entry(out, "alignment = ");
        write_int(out, alignment);
        out.push_str(" : i64");
    }
    if access.nontemporal {
        entry(out, "nontemporal = true");
    }
}

fn write_transfer(out: &mut String, transfer: &Transfer, rank: usize) {
    if transfer.in_bounds.contains(&true) {
        entry(out, "in_bounds = [");
        separated(out, &transfer.in_bounds, |out, &inside| {
            out.push_str(if inside { "true" } else { "false" })
        });
        out.push(']');
    }
    let last_dimensions = (rank.saturating_sub(transfer.map.len())..rank).map(|axis| Some(axis as u32));
    if !transfer.map.iter().copied().eq(last_dimensions) {
        entry(out, "permutation_map = ");
        write_map(out, rank, transfer.map.iter().copied());
    }
}

pub fn write_map(out: &mut String, inputs: usize, results: impl Iterator<Item = Option<u32>>) {
    let dimension = |out: &mut String, input: Option<u32>| {
        out.push_str(if input.is_some() { "d" } else { "" });
        write_int(out, input.unwrap_or(0));
    };
    out.push_str("affine_map<(");
    separated(out, (0..inputs as u32).map(Some), dimension);
    out.push_str(") -> (");
    separated(out, results, dimension);
    out.push_str(")>");
}

/// Prints ` value : type`.
pub fn write_constant(out: &mut String, constant: &Constant, ty: Type) {
    let is_bool = matches!(ty.element().kind(), TypeKind::Int(1, _));
    out.push(' ');
    match constant {
        Constant::Unknown(text) => out.push_str(text),
        Constant::Splat(bits) if !ty.is_vector() => {
            write_lane(out, bits, ty);
            if is_bool {
                return;
            }
        }
        Constant::Splat(bits) => {
            out.push_str("dense<");
            write_lane(out, bits, ty.element());
            out.push('>');
        }
        // Versions of MLIR differ on how a blob holds `i1`.
        Constant::Dense(lanes) if lanes.len() > LISTED_LANES && !is_bool => write_blob(out, lanes, ty),
        Constant::Dense(lanes) => write_nested(out, lanes, ty),
    }
    out.extend([" : ", ty.as_ref()]);
}

fn write_nested(out: &mut String, lanes: &[Bits], ty: Type) {
    // The number of lists that start or end between two lanes.
    let lists_at = |offset: usize| {
        let mut row = 1;
        let ends_row = |size: u64| {
            row *= size as usize;
            offset.is_multiple_of(row)
        };
        ty.dims().iter().rev().map(|dim| dim.size).map(ends_row).take_while(|&ends| ends).count()
    };
    out.push_str("dense<");
    separated(out, lanes.iter().enumerate(), |out, (offset, bits)| {
        out.extend(std::iter::repeat_n('[', lists_at(offset)));
        write_lane(out, bits, ty.element());
        out.extend(std::iter::repeat_n(']', lists_at(offset + 1)));
    });
    out.push('>');
}

fn write_blob(out: &mut String, lanes: &[Bits], ty: Type) {
    let size = ty.constant_width().unwrap_or(0).div_ceil(8) as usize;
    let mut bytes = Vec::with_capacity(lanes.len() * size + 8);
    for (at, bits) in lanes.iter().enumerate() {
        match bits.to_u64() {
            Some(word) => bytes.extend(word.to_le_bytes()),
            None => bytes.extend(bits.to_biguint().to_bytes_le()),
        }
        bytes.resize((at + 1) * size, 0);
    }
    out.extend(["dense<\"0x", &const_hex::encode_upper(bytes), "\">"]);
}

fn write_list(out: &mut String, list: impl IntoIterator<Item = i64>) {
    out.push('[');
    separated(out, list, write_int);
    out.push(']');
}

/// Prints items with commas between them.
#[inline]
pub fn separated<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
}
