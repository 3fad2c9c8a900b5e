//! Writes a new op. A copy is written from the text of its original, with its own names and contents.

use super::op::Printer;
use super::plan::needs_label;
use super::readback::Seam;
use super::reshaped::{self, List};
use super::{Line, Writer};
use crate::ir::{BlockId, OpId, Origin, Value};
use crate::text::boundary::Tail;
use crate::text::source::Extent;

/// What is left to write of the copies that are open.
enum Step<'a> {
    /// Text of an original, whose lines have this indentation before their own.
    Text(Extent, &'a str),
    Operand(OpId, u32),
    /// The definition of a block's argument, whose name ended here in the original.
    Argument(Value, u32),
    /// A part of a reshaped op, which stood here in the original.
    List(OpId, List, Extent),
    /// The label of a block that has no ops.
    Label(BlockId),
    /// The ops of a copied block from this one on.
    Ops(BlockId, usize),
    /// The end of a block: back to this much indentation.
    Outdent(usize),
    /// The end of a copy in unknown syntax, which started here in the output.
    Seam(OpId, usize),
}

impl<'a> Writer<'a> {
    pub(super) fn new_op(&mut self, op: OpId, line: Line<'a>) {
        let mut steps = Vec::new();
        self.start_op(op, &mut steps);
        if steps.is_empty() {
            return;
        }
        let mut indentation = line.indentation.to_owned();
        let level = if indentation.starts_with('\t') { "\t" } else { "  " };
        while let Some(step) = steps.pop() {
            match step {
                Step::Text(extent, original) => {
                    for (number, text) in self.source.slice(extent).split_inclusive('\n').enumerate() {
                        let rest = text.strip_prefix(original).filter(|_| number > 0);
                        self.out.push_str(if rest.is_some() { &indentation } else { "" });
                        self.out.push_str(rest.unwrap_or(text));
                    }
                }
                Step::Operand(user, operand) => _ = self.operand(user, operand),
                Step::List(op, list, extent) => self.list(op, list, extent),
                Step::Label(block) => self.label(block, Some(Line { indentation: &indentation, ..line })),
                Step::Seam(op, start) => {
                    self.seams.push(Seam { op, start: Some(start), end: self.out.len() })
                }
                Step::Argument(value, end) => {
                    self.names.write(&mut self.out, value);
                    self.keep_token_apart(end as usize);
                }
                Step::Ops(block, at) => {
                    if at == 0 {
                        steps.push(Step::Outdent(indentation.len()));
                        indentation.push_str(level);
                    }
                    if let Some(&inner) = self.ir[block].ops.get(at) {
                        steps.push(Step::Ops(block, at + 1));
                        self.separate(Line { indentation: &indentation, is_shared: false, ..line });
                        self.start_op(inner, &mut steps);
                    }
                }
                Step::Outdent(length) => indentation.truncate(length),
            }
        }
    }

    /// Writes `op`, or for a copy its results, and pushes the steps that write the rest.
    fn start_op(&mut self, op: OpId, steps: &mut Vec<Step<'a>>) {
        let (ir, source) = (self.ir, self.source);
        let input = ir.input_op(op);
        let text = source.ops[input.index()];
        let start = self.out.len();
        self.names.write_results(&mut self.out, ir[op].results);
        if !matches!(ir[op].origin, Origin::CopyOf(_)) {
            let annotations = ir[op].annotated.then(|| source.annotations.get(&input)).flatten();
            let name = |out: &mut String, value| self.names.write(out, value);
            Printer { ir, out: &mut self.out, name }.op(&ir[op], annotations.map_or("", |text| text));
            if text.location < text.end {
                self.out.push(' ');
                self.out.push_str(source.slice(Extent { start: text.location, end: text.end }));
            }
            return;
        }

        if text.tail != Tail::Closed {
            steps.push(Step::Seam(op, start));
        }
        let operands = (0..).zip(source.uses_of(ir, op));
        let mut holes: Vec<_> = operands.map(|(at, used)| (used.extent, Step::Operand(op, at))).collect();
        let rewritten = |(extent, list)| (extent, Step::List(op, list, extent));
        if ir[op].is_reshaped {
            holes.extend(reshaped::lists(ir, source, op).into_iter().map(rewritten));
        }
        let blocks = |op: OpId| ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
        for (&original, &copy) in blocks(input).zip(blocks(op)) {
            let extent = source.blocks[original.index()];
            if ir[copy].is_reshaped {
                holes.extend(
                    reshaped::arguments_extent(source, original)
                        .map(|it| rewritten((it, List::Arguments(copy)))),
                );
            } else if extent.follows_label(&source.text) {
                for (original, &copy) in ir[original].arguments.iter().zip(&ir[copy].arguments) {
                    let name = source.values[original.index()].name;
                    holes.push((name, Step::Argument(copy, name.end)));
                }
            }
            let is_bare = needs_label(ir, source, copy, original);
            holes.push((extent, if is_bare { Step::Label(copy) } else { Step::Ops(copy, 0) }));
        }
        holes.sort_by_key(|(extent, _)| extent.start);

        let indentation = self.line_of(input).indentation;
        let mut end = text.end;
        for (hole, step) in holes.into_iter().rev() {
            steps.extend([Step::Text(Extent { start: hole.end, end }, indentation), step]);
            end = hole.start;
        }
        steps.push(Step::Text(Extent { start: text.name, end }, indentation));
    }
}
