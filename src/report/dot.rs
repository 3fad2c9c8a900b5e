//! The e-graph as Graphviz: a dashed box for each e-class, with the chosen e-nodes filled, and a dotted arrow
//! for each refinement.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Names;
use crate::engine::{Picture, PictureNode};
use crate::ir::{Bits, Constant, FloatFormat, Index, Op, Type, TypeKind, Value};

/// A longer list in a label is cut short.
const SHOWN_ITEMS: usize = 16;

/// Draws all of `pictures`, or only what leads to the values with the name `only`.
pub(crate) fn dot(module: &impl Names, pictures: &[Picture], only: Option<&str>) -> String {
    let mut out = String::from(
        "digraph egraph {\n  compound=true\n  graph [fontname=\"monospace\", fontsize=10, style=\"dashed,rounded\", color=gray50]\n  node [fontname=\"monospace\", fontsize=11, shape=box, style=rounded, color=gray50, fontcolor=gray30]\n  edge [color=gray60, arrowsize=0.7]\n",
    );
    for (island, picture) in pictures.iter().enumerate() {
        // Writing to a string cannot fail.
        _ = draw(&mut out, module, island, &picture.nodes, only);
    }
    out + "}\n"
}

/// The members of each class that is to be drawn.
fn classes(module: &impl Names, nodes: &[PictureNode], only: Option<&str>) -> BTreeMap<usize, Vec<usize>> {
    let mut all = BTreeMap::<usize, Vec<usize>>::new();
    nodes.iter().enumerate().for_each(|(id, node)| all.entry(node.class).or_default().push(id));
    let Some(only) = only.map(|name| name.trim_start_matches('%')) else { return all };
    let is_named =
        |&value: &Value| module.value_name(value).is_some_and(|name| name.trim_start_matches('%') == only);
    let mut pending: Vec<usize> =
        (0..nodes.len()).filter(|&id| nodes[id].values.iter().any(is_named)).collect();
    let mut reached = BTreeMap::new();
    while let Some(id) = pending.pop() {
        if let Some((class, members)) = all.remove_entry(&nodes[id].class) {
            for node in members.iter().map(|&member| &nodes[member]) {
                pending.extend(node.args.iter().copied().chain(node.refinements.iter().map(|&(to, _)| to)));
            }
            reached.insert(class, members);
        }
    }
    reached
}

fn draw(
    out: &mut String,
    module: &impl Names,
    island: usize,
    nodes: &[PictureNode],
    only: Option<&str>,
) -> std::fmt::Result {
    let classes = classes(module, nodes, only);
    for (class, members) in &classes {
        writeln!(
            out,
            "  subgraph cluster_{island}_{class} {{\n    label={}",
            quoted(nodes[*class].ty.as_ref())
        )?;
        for &id in members {
            let name = nodes[id].values.first().and_then(|&value| module.value_name(value));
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
    for (id, node) in nodes.iter().enumerate().filter(|(_, node)| classes.contains_key(&node.class)) {
        for &(to, rule) in &node.refinements {
            writeln!(
                out,
                "  n{island}_{id} -> n{island}_{to} [style=dotted fontname=monospace fontsize=9 label={}]",
                quoted(rule)
            )?;
        }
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
