//! The e-graph as Graphviz: a dashed box for each e-class, with the chosen e-nodes filled.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Names;
use crate::engine::{Picture, PictureNode};
use crate::ir::{Bits, Constant, FloatFormat, Index, Op, Type, TypeKind};

/// A longer list in a label is cut short.
const SHOWN_ITEMS: usize = 16;

pub(crate) fn dot(module: &impl Names, pictures: &[Picture]) -> String {
    let mut out = String::from(
        "digraph egraph {\n  compound=true\n  graph [fontname=\"monospace\", fontsize=10, style=\"dashed,rounded\", color=gray50]\n  node [fontname=\"monospace\", fontsize=11, shape=box, style=rounded, color=gray50, fontcolor=gray30]\n  edge [color=gray60, arrowsize=0.7]\n",
    );
    for (island, picture) in pictures.iter().enumerate() {
        // Writing to a string cannot fail.
        _ = draw(&mut out, module, island, &picture.nodes);
    }
    out + "}\n"
}

fn draw(out: &mut String, module: &impl Names, island: usize, nodes: &[PictureNode]) -> std::fmt::Result {
    let mut classes = BTreeMap::<usize, Vec<usize>>::new();
    nodes.iter().enumerate().for_each(|(id, node)| classes.entry(node.class).or_default().push(id));
    for (class, members) in &classes {
        writeln!(
            out,
            "  subgraph cluster_{island}_{class} {{\n    label={}",
            quoted(nodes[*class].ty.as_ref())
        )?;
        for &id in members {
            let name = nodes[id].value.and_then(|value| module.value_name(value));
            let label = match (name, &nodes[id].op) {
                (Some(name), Op::Opaque) => name,
                (Some(name), _) => format!("{name} = {}", describe(&nodes[id])),
                (None, _) => describe(&nodes[id]),
            };
            let chosen =
                ", style=\"rounded,filled,bold\", fillcolor=lightgoldenrod1, color=black, fontcolor=black";
            writeln!(
                out,
                "    n{island}_{id} [label={}{}]",
                quoted(&label),
                if nodes[id].is_chosen { chosen } else { "" }
            )?;
        }
        writeln!(out, "  }}")?;
    }
    for (id, node) in nodes.iter().enumerate() {
        for class in node.args.iter().map(|&arg| nodes[arg].class) {
            let head = classes[&class].iter().find(|&&member| nodes[member].is_chosen).unwrap_or(&class);
            let cluster =
                if class == node.class { String::new() } else { format!("lhead=cluster_{island}_{class}") };
            let chosen = if node.is_chosen { " color=black penwidth=1.6" } else { "" };
            writeln!(out, "  n{island}_{id} -> n{island}_{head} [{cluster}{chosen}]")?;
        }
    }
    Ok(())
}

fn describe(node: &PictureNode) -> String {
    let name = node.op.name().trim_start_matches("vector.");
    match &node.op {
        Op::Extract(at) | Op::Insert(at) => {
            let index =
                |index| if let Index::Static(index) = index { index.to_string() } else { "?".to_owned() };
            format!("{name} {}", list(at.indices().map(index)))
        }
        Op::Shuffle(ints)
        | Op::Transpose(ints)
        | Op::ExtractSlice(ints)
        | Op::InsertSlice(ints)
        | Op::ConstantMask(ints) => {
            format!("{name} {}", list(ints.iter().map(i64::to_string)))
        }
        Op::ToElements | Op::Deinterleave => format!("{name} #{}", node.which),
        Op::Constant(Constant::Splat(bits)) => lane(bits, node.ty),
        Op::Constant(Constant::Dense(lanes)) => list(lanes.iter().map(|bits| lane(bits, node.ty))),
        _ => name.to_owned(),
    }
}

fn lane(bits: &Bits, ty: Type) -> String {
    match (ty.element().kind(), bits.to_u64(), ty.constant_width().and_then(|width| bits.to_signed(width))) {
        (TypeKind::Float(FloatFormat::F32), Some(word), _) => format!("{:?}", f32::from_bits(word as u32)),
        (TypeKind::Float(FloatFormat::F64), Some(word), _) => format!("{:?}", f64::from_bits(word)),
        (TypeKind::Index | TypeKind::Int(2.., _), _, Some(number)) => number.to_string(),
        _ => format!("{:#x}", bits.to_biguint()),
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > SHOWN_ITEMS).then(|| "…".to_owned());
    format!("[{}]", items.take(SHOWN_ITEMS).chain(more).collect::<Vec<_>>().join(", "))
}

/// A DOT string that shows `text` as it is. Graphviz reads escapes and HTML entities in labels.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
