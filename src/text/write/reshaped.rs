//! Writes anew the lists of a loop, branch or label that passes on other values than it did. All else of it stays.

use std::ops::Range;

use super::Writer;
use super::attributes::separated;
use crate::ir::{BlockId, Ir, OpId, Role, Value};
use crate::text::Source;
use crate::text::lexer::angled_length;
use crate::text::number::write_int;
use crate::text::source::Extent;
use crate::text::token::{Cursor, Token, comments};

/// A part of a reshaped op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    /// `%r:2 = `
    Results,
    /// ` iter_args(%a = %x) -> (type)`
    Carried,
    /// ` (%a = %x) : (type) -> (type)`
    WhileHeader,
    /// ` -> (type)`
    ResultTypes,
    /// ` %x : type`, at the end of a terminator.
    Passed,
    /// `(%x : type)`, after the label of this successor.
    Edge(u8),
    /// All of a branch that has lost its condition.
    Jump,
    /// In generic form: the operands that are passed on, the numbers of `operandSegmentSizes`, and the function type.
    Operands,
    Segments,
    Signature,
    /// `(%a: type)`, after the label of this block.
    Arguments(BlockId),
}

/// The parts of the text of `op`, or of its original, that no longer hold.
pub fn lists(ir: &Ir, source: &Source, op: OpId) -> Vec<(Extent, List)> {
    let input = ir.input_op(op);
    let (text, role) = (source.ops[input.index()], ir[op].role);
    if role == Role::Branch && source.op_name(input) != "cf.br" {
        return vec![(Extent { start: text.name, end: text.location }, List::Jump)];
    }
    let pieces: Vec<Range<usize>> = source.outside_regions(ir, input).collect();
    let header = items(&source.text, pieces[0].clone());
    let is_word = |item: &Item, words: &[&str]| words.contains(&&source.text[item.range.clone()]);
    // From the end of the item before the first that `opens`, to that of the last before one that `closes`.
    let span = |opens: &dyn Fn(&Item) -> bool, closes: &dyn Fn(&Item) -> bool| {
        let first = (1..header.len()).find(|&at| opens(&header[at])).unwrap_or(header.len());
        let end = (first..header.len()).find(|&at| closes(&header[at])).unwrap_or(header.len());
        Extent::from(header[first - 1].range.end..header[end - 1].range.end)
    };
    if header[0].token == Token::String {
        return generic_lists(ir, source, op, &header[1], &pieces);
    }
    match role {
        Role::For { .. } | Role::AffineFor => {
            vec![(span(&|it| is_word(it, &["iter_args"]), &|it| it.token == Token::Colon), List::Carried)]
        }
        Role::While => vec![(span(&|_| true, &|_| false), List::WhileHeader)],
        Role::If | Role::Choice => {
            let closes = |it: &Item| is_word(it, &["case", "default", "no_inline"]);
            vec![(span(&|it| it.token == Token::Arrow, &closes), List::ResultTypes)]
        }
        Role::Branch | Role::BranchIf => {
            let labels = (0..header.len()).filter(|&at| header[at].token == Token::Label);
            let values = |at: usize| header.get(at + 1).filter(|it| it.token == Token::OpenParen);
            let extent =
                |at: usize| (header[at].range.end..values(at).unwrap_or(&header[at]).range.end).into();
            labels.map(extent).zip((0..).map(List::Edge)).collect()
        }
        _ => vec![(span(&|it| it.token == Token::Value, &|_| false), List::Passed)],
    }
}

fn generic_lists(
    ir: &Ir,
    source: &Source,
    op: OpId,
    operands: &Item,
    pieces: &[Range<usize>],
) -> Vec<(Extent, List)> {
    let own = source.uses_of(ir, op).last().map_or(operands.range.start + 1, |used| used.extent.end as usize);
    let mut lists = vec![((own..operands.range.end - 1).into(), List::Operands)];
    for piece in pieces {
        let numbers = segment_numbers(&source.text[piece.clone()]);
        lists.extend(
            numbers.map(|it| ((piece.start + it.start..piece.start + it.end).into(), List::Segments)),
        );
    }
    let tail = items(&source.text, pieces[pieces.len() - 1].clone());
    let signature = tail.iter().rfind(|item| item.token == Token::Colon).zip(tail.last());
    lists.extend(signature.map(|(colon, last)| ((colon.range.end..last.range.end).into(), List::Signature)));
    lists
}

/// Where the arguments of a labelled block stand, with their parentheses.
pub fn arguments_extent(source: &Source, block: BlockId) -> Option<Extent> {
    let label = Cursor::new(&source.text, source.label(block)? as usize);
    Some((label.range().end..source.blocks[block.index()].start as usize - 1).into())
}

/// Where `text` has the numbers of `operandSegmentSizes = array<i32: 1, 2>`.
pub fn segment_numbers(text: &str) -> Option<Range<usize>> {
    let name = text.find("operandSegmentSizes")?;
    let start = name + text[name..].find(':')? + 1;
    Some(start..start + text[start..].find('>')?)
}

/// Writes the sizes of the operand segments of `op`, which were `old`.
pub fn write_segments(out: &mut String, ir: &Ir, op: OpId, old: &str) {
    if ir[op].role.is_branch() {
        out.push_str(" 1");
        for &next in &ir[ir[op].block].successors {
            out.push_str(", ");
            write_int(out, ir[next].arguments.len());
        }
    } else {
        out.extend([old.rsplit_once(',').map_or("", |(bounds, _)| bounds), ", "]);
        write_int(out, ir[op].operands.len() - ir.own_operands(op).len());
    }
}

/// A token, or a pair of brackets with all that is between them.
struct Item {
    /// The first.
    token: Token,
    range: Range<usize>,
}

/// A bracket that opens or closes outside `range` is an item by itself.
fn items(text: &str, range: Range<usize>) -> Vec<Item> {
    let (mut cursor, mut items, mut depth) =
        (Cursor::new(&text[..range.end], range.start), Vec::new(), 0usize);
    while cursor.token != Token::End {
        if depth == 0 {
            items.push(Item { token: cursor.token, range: cursor.range() });
        }
        match cursor.token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => depth += 1,
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
        let angled = (cursor.token == Token::Less)
            .then(|| angled_length(&text.as_bytes()[cursor.start()..range.end], true));
        match angled.flatten() {
            Some(length) => cursor.bump_to(cursor.start() + length, Token::Greater),
            None => cursor.bump(),
        }
        items.last_mut().into_iter().for_each(|item| item.range.end = cursor.passed);
    }
    items
}

impl Writer<'_> {
    /// Writes a `list` of `op` in the place of the text at `extent`, whose comments stay.
    pub(super) fn list(&mut self, op: OpId, list: List, extent: Extent) {
        let (ir, source) = (self.ir, self.source);
        let old = source.slice(extent);
        comments(old).for_each(|comment| self.out.extend([" ", &old[comment], self.ending]));
        let passed = &ir[op].operands[ir.own_operands(op).len()..];
        let arguments = |region: usize| &ir[ir[ir[op].regions[region]].blocks[0]].arguments[..];
        let results: Vec<Value> =
            if ir[op].role == Role::While { arguments(1).into() } else { ir[op].results.iter().collect() };
        match list {
            List::Results => self.names.write_results(&mut self.out, ir[op].results),
            List::Carried if passed.is_empty() => {}
            List::Carried => {
                self.assignments(" iter_args(", &arguments(0)[1..], passed);
                self.types(" -> (", passed, ")");
            }
            List::WhileHeader => {
                if !passed.is_empty() {
                    self.assignments(" (", arguments(0), passed);
                }
                self.function_type(" : ", passed, &results);
            }
            List::ResultTypes if results.is_empty() => {}
            List::ResultTypes if source.op_name(ir.input_op(op)) == "scf.index_switch" => {
                self.types(" -> ", &results, "")
            }
            List::ResultTypes => self.types(" -> (", &results, ")"),
            List::Passed => self.typed_values(" ", passed, ""),
            List::Edge(edge) => {
                let successors = &ir[ir[op].block].successors;
                let count = |next: &BlockId| ir[*next].arguments.len();
                let first: usize = successors[..edge.into()].iter().map(count).sum();
                self.typed_values("(", &passed[first..][..count(&successors[usize::from(edge)])], ")");
            }
            List::Jump => {
                let label = source.label(ir[ir[op].block].successors[0]).unwrap_or_default();
                self.out.extend(["cf.br ", Cursor::new(&source.text, label as usize).slice()]);
                self.typed_values("(", passed, ")");
            }
            List::Operands => {
                self.out.push_str(if passed.is_empty() || ir.own_operands(op).is_empty() {
                    ""
                } else {
                    ", "
                });
                self.values(passed);
            }
            List::Segments => write_segments(&mut self.out, ir, op, old),
            List::Signature => self.function_type(" ", &ir[op].operands, &results),
            List::Arguments(block) => self.arguments(block),
        }
    }

    fn arguments(&mut self, block: BlockId) {
        let (ir, names, source) = (self.ir, self.names, self.source);
        if !ir[block].arguments.is_empty() {
            self.out.push('(');
            separated(&mut self.out, &ir[block].arguments, |out, &argument| {
                names.write(out, argument);
                out.push_str(": ");
                out.extend(ir[argument].ty.as_ref().map(AsRef::as_ref));
                let location = names.namesake(argument).and_then(|it| argument_location(ir, source, it));
                location.into_iter().for_each(|location| out.extend([" ", location]));
            });
            self.out.push(')');
        }
    }

    fn assignments(&mut self, before: &str, arguments: &[Value], values: &[Value]) {
        self.out.push_str(before);
        separated(&mut self.out, arguments.iter().zip(values), |out, (&argument, &value)| {
            self.names.write(out, argument);
            out.push_str(" = ");
            self.names.write(out, value);
        });
        self.out.push(')');
    }

    fn function_type(&mut self, before: &str, operands: &[Value], results: &[Value]) {
        self.out.push_str(before);
        self.types("(", operands, ")");
        self.types(" -> (", results, ")");
    }

    fn typed_values(&mut self, before: &str, values: &[Value], after: &str) {
        if !values.is_empty() {
            self.out.push_str(before);
            self.values(values);
            self.types(" : ", values, after);
        }
    }

    fn values(&mut self, values: &[Value]) {
        separated(&mut self.out, values, |out, &value| self.names.write(out, value));
    }

    fn types(&mut self, before: &str, values: &[Value], after: &str) {
        self.out.push_str(before);
        separated(&mut self.out, values.iter().filter_map(|&it| self.ir[it].ty), |out, ty| {
            out.push_str(ty.as_ref())
        });
        self.out.push_str(after);
    }
}

/// The `loc(...)` of an input value that a label defines.
fn argument_location<'s>(ir: &Ir, source: &'s Source, argument: Value) -> Option<&'s str> {
    let (start, end) =
        (source.values[argument.index()].name.end, source.blocks.get(ir.home(argument).index())?.start);
    let next = source.values.get(argument.index() + 1).map(|next| next.name.start);
    let items = items(
        &source.text,
        start as usize..next.filter(|next| (start..end).contains(next)).unwrap_or(end.max(start)) as usize,
    );
    let at = items.iter().position(|item| &source.text[item.range.clone()] == "loc")?;
    Some(&source.text[items[at].range.start..items.get(at + 1)?.range.end])
}
