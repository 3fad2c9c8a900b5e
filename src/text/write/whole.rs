//! Prints a module that has no text: functions and modelled ops in custom form, other ops in generic form.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::attributes::{separated, write_dictionary};
use super::op::Printer;
use super::reshaped::{segment_numbers, write_segments};
use crate::ir::{BlockId, Ir, Op, OpId, RegionId, Role, Value};
use crate::text::number::write_int;

/// What the opaque ops of a built module are.
pub type Descriptions = FxHashMap<OpId, Description>;

#[derive(Clone, Debug)]
pub enum Description {
    /// A `func.func` with this symbol.
    Function(Box<str>),
    /// Any other op, with the entries of its attribute dictionary.
    Other { name: Arc<str>, attributes: Arc<str> },
}

impl Description {
    pub fn name(&self) -> &str {
        match self {
            Description::Function(_) => "func.func",
            Description::Other { name, .. } => name,
        }
    }
}

/// Deeper regions are not indented further, so that the text grows no faster than the module.
const INDENTED_DEPTH: usize = 32;

enum Step {
    Region(RegionId, &'static str),
    Block(BlockId, bool),
    Op(OpId),
    CloseRegion,
    Signature(OpId),
}

pub fn write_whole(ir: &Ir, descriptions: &Descriptions) -> String {
    let mut printer = Printer { ir, out: &mut String::new(), name: write_name };
    let mut steps = vec![Step::Block(Ir::TOP_BLOCK, false)];
    let mut depth = 0;
    let new_line = |out: &mut String, depth: usize| {
        out.push_str(if out.is_empty() { "" } else { "\n" });
        out.extend(std::iter::repeat_n("  ", depth.min(INDENTED_DEPTH)));
    };
    while let Some(step) = steps.pop() {
        match step {
            Step::Region(region, opening) => {
                printer.out.push_str(opening);
                depth += 1;
                let in_function = ir[region].parent.is_some_and(|op| is_function(ir, descriptions, op));
                steps.push(Step::CloseRegion);
                for (at, &block) in ir[region].blocks.iter().enumerate().rev() {
                    let is_labelled = at > 0
                        || !in_function && (!ir[block].arguments.is_empty() || ir[block].ops.is_empty());
                    steps.push(Step::Block(block, is_labelled));
                }
            }
            Step::CloseRegion => {
                depth -= 1;
                new_line(printer.out, depth);
                printer.out.push('}');
            }
            Step::Block(block, is_labelled) => {
                if is_labelled {
                    new_line(printer.out, depth - 1);
                    write_label(printer.out, block);
                    if !ir[block].arguments.is_empty() {
                        write_arguments(printer.out, ir, block);
                    }
                    printer.out.push(':');
                }
                steps.extend(ir[block].ops.iter().rev().copied().map(Step::Op));
            }
            Step::Op(op) => {
                new_line(printer.out, depth);
                separated(printer.out, ir[op].results.iter(), write_name);
                printer.out.push_str(if ir[op].results.is_empty() { "" } else { " = " });
                if *ir[op].op == Op::Opaque {
                    start_opaque(printer.out, ir, descriptions, op, &mut steps);
                } else {
                    printer.op(&ir[op], "");
                }
            }
            Step::Signature(op) => {
                printer.out.push_str(if ir[op].regions.is_empty() { "" } else { ")" });
                if let Description::Other { attributes, .. } = &descriptions[&ir.input_op(op)] {
                    write_dictionary(printer.out, &current_attributes(ir, op, attributes), |_| {});
                }
                write_types(printer.out, ir, " : ", ir[op].operands.iter().copied());
                write_types(printer.out, ir, " -> ", ir[op].results.iter());
            }
        }
    }
    new_line(printer.out, 0);
    std::mem::take(printer.out)
}

/// The `attributes` that `op` was built with, less what no longer holds once it is reshaped.
pub fn current_attributes<'a>(ir: &Ir, op: OpId, attributes: &'a str) -> Cow<'a, str> {
    match segment_numbers(attributes).filter(|_| ir[op].is_reshaped) {
        None => attributes.into(),
        Some(_) if ir[op].role == Role::Branch => "".into(),
        Some(numbers) => {
            let mut text = attributes[..numbers.start].to_owned();
            write_segments(&mut text, ir, op, &attributes[numbers.clone()]);
            (text + &attributes[numbers.end..]).into()
        }
    }
}

fn is_function(ir: &Ir, descriptions: &Descriptions, op: OpId) -> bool {
    matches!(descriptions[&ir.input_op(op)], Description::Function(_))
}

/// Writes an opaque op up to its regions, and pushes the steps that write the rest.
fn start_opaque(out: &mut String, ir: &Ir, descriptions: &Descriptions, op: OpId, steps: &mut Vec<Step>) {
    match &descriptions[&ir.input_op(op)] {
        Description::Function(symbol) => {
            let (body, is_bare) = (ir[op].regions[0], |c: char| c.is_ascii_alphanumeric() || c == '_');
            out.push_str("func.func @");
            if symbol.chars().all(is_bare) && symbol.starts_with(|c: char| !c.is_ascii_digit()) {
                out.push_str(symbol);
            } else {
                write_string(out, symbol);
            }
            write_arguments(out, ir, ir[body].blocks[0]);
            let mut terminators = ir[body].blocks.iter().filter_map(|&block| ir[block].ops.last());
            let returns = |op: &&OpId| descriptions.get(op).is_some_and(|op| op.name() == "func.return");
            if let Some(&exit) = terminators.find(returns).filter(|&&exit| !ir[exit].operands.is_empty()) {
                write_types(out, ir, " -> ", ir[exit].operands.iter().copied());
            }
            steps.push(Step::Region(body, " {"));
        }
        Description::Other { name, .. } => {
            write_string(out, if ir[op].role == Role::Branch { "cf.br" } else { name });
            out.push('(');
            separated(out, ir[op].operands.iter().copied(), write_name);
            out.push(')');
            let block = &ir[ir[op].block];
            if !block.successors.is_empty() && block.ops.last() == Some(&op) {
                out.push('[');
                separated(out, block.successors.iter().copied(), write_label);
                out.push(']');
            }
            steps.push(Step::Signature(op));
            let regions = ir[op].regions.iter().enumerate().rev();
            steps.extend(
                regions.map(|(at, &region)| Step::Region(region, if at == 0 { " ({" } else { ", {" })),
            );
        }
    }
}

fn write_name(out: &mut String, value: Value) {
    out.push('%');
    write_int(out, value.index());
}

fn write_label(out: &mut String, block: BlockId) {
    out.push_str("^bb");
    write_int(out, block.index());
}

fn write_arguments(out: &mut String, ir: &Ir, block: BlockId) {
    out.push('(');
    separated(out, &ir[block].arguments, |out, &argument| {
        write_name(out, argument);
        out.push_str(": ");
        out.extend(ir[argument].ty.as_ref().map(AsRef::as_ref));
    });
    out.push(')');
}

fn write_types(out: &mut String, ir: &Ir, before: &str, values: impl Iterator<Item = Value>) {
    out.extend([before, "("]);
    separated(out, values.filter_map(|value| ir[value].ty), |out, ty| out.push_str(ty.as_ref()));
    out.push(')');
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:02X}"),
        }
    }
    out.push('"');
}
