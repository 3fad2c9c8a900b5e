//! Writes a new op. A copy is written from the text of its original, with its own names and contents.

use super::op::Printer;
use super::{Line, Writer};
use crate::ir::{BlockId, OpId, Origin, Value};
use crate::text::source::Extent;

/// What is left to write of the copies that are open.
enum Step<'a> {
    /// Text of an original, whose lines have this indentation before their own.
    Text(Extent, &'a str),
    Operand(Value, u32),
    /// The ops of a copied block from this one on.
    Ops(BlockId, usize),
    /// The end of a block: back to this much indentation.
    Outdent(usize),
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
                Step::Operand(value, end) => {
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

        let operands = source.uses_of(ir, input).iter().zip(&ir[op].operands);
        let operands = operands.map(|(used, &value)| (used.extent, Step::Operand(value, used.extent.end)));
        let blocks = |op: OpId| ir[op].regions.iter().flat_map(|&region| &ir[region].blocks);
        let bodies = blocks(input).zip(blocks(op));
        let bodies = bodies.map(|(original, &copy)| (source.blocks[original.index()], Step::Ops(copy, 0)));
        let mut holes: Vec<_> = operands.chain(bodies).collect();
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
