//! Prints a modelled op in its custom form, as `mlir-opt` does.

use std::fmt::Write;

use super::attributes::{self, separated};
use crate::ir::{Index, Ir, Masked, Op, Operation, Type, Value};
use crate::text::number::write_int;
use crate::text::syntax::{self, Part};

pub struct Printer<'a, Name> {
    pub ir: &'a Ir,
    pub out: &'a mut String,
    /// Writes the name of a value.
    pub name: Name,
}

impl<Name: Fn(&mut String, Value)> Printer<'_, Name> {
    /// Prints `op` from its name on. `annotations` are its discardable attributes, without braces.
    pub fn op(&mut self, op: &Operation, annotations: &str) {
        let result = op.results.get(0).and_then(|result| self.ir[result].ty);
        match &*op.op {
            Op::Masked(masked) => self.masked(masked, &op.operands, result, annotations),
            plain => self.plain(plain, &op.operands, result, annotations),
        }
    }

    fn masked(&mut self, masked: &Masked, operands: &[Value], result: Option<Type>, annotations: &str) {
        let (own, inner) = operands.split_at(1 + usize::from(masked.passthru));
        self.out.push_str("vector.mask ");
        self.values(own);
        self.out.push_str(" { ");
        match (&masked.op, result) {
            (Some(op), _) => self.plain(op, inner, result, ""),
            (None, None) => self.out.push_str("vector.yield"),
            (None, Some(_)) => {
                self.out.push_str("vector.yield ");
                self.values(inner);
                self.ty(" : ", result);
            }
        }
        self.out.push_str(" }");
        attributes::write_dictionary(self.out, annotations, |_| {});
        self.ty(" : ", self.ir[own[0]].ty);
        self.ty(" -> ", result);
    }

    fn plain(&mut self, op: &Op, operands: &[Value], result: Option<Type>, annotations: &str) {
        let ir = self.ir;
        let type_of = |operand: usize| ir[operands[operand]].ty;
        let format = syntax::format(op);
        self.out.push_str(op.name());
        let mut next = 0;
        for &part in format {
            match part {
                Part::Operand | Part::Operands => {
                    let end = if part == Part::Operand { next + 1 } else { operands.len() };
                    self.out.push_str(if self.out.ends_with('[') { "" } else { " " });
                    self.values(&operands[next..end]);
                    next = end;
                }
                Part::Optional if next < operands.len() => {
                    self.out.push_str(", ");
                    self.values(&operands[next..]);
                }
                Part::Indices => {
                    let rank = type_of(next - 1).and_then(Type::memory).map_or(0, |base| base.shape.len());
                    self.out.push('[');
                    self.values(&operands[next..next + rank]);
                    self.out.push(']');
                    next += rank;
                }
                Part::Mixed => {
                    let (Op::Extract(position) | Op::Insert(position)) = op else { continue };
                    let mut dynamic = operands[next..].iter();
                    self.out.push('[');
                    separated(self.out, position.indices(), |out, index| match index {
                        Index::Static(index) => write_int(out, index),
                        Index::Dynamic => {
                            dynamic.next().into_iter().for_each(|&index| (self.name)(out, index))
                        }
                    });
                    self.out.push(']');
                }
                Part::List | Part::Kind | Part::Predicate | Part::Flags => {
                    attributes::write_inline(self.out, part, op)
                }
                Part::Mapping => {
                    if let Op::Affine(_, map) = op {
                        _ = write!(self.out, " {map}(");
                        self.values(operands);
                        self.out.push(')');
                    }
                }
                Part::Literal => {
                    if let (Op::Constant(constant), Some(ty)) = (op, result) {
                        attributes::write_constant(self.out, constant, ty);
                    }
                }
                Part::Attributes if format[0] == Part::Traits => {
                    attributes::write_dictionary(self.out, annotations, |_| {})
                }
                Part::Attributes | Part::Traits => {
                    let annotations = if part == Part::Traits { "" } else { annotations };
                    let types = || ir.types(operands.iter().copied()).unwrap_or_default();
                    attributes::write_dictionary(self.out, annotations, |out| {
                        attributes::write_inherent(out, op, types, result)
                    });
                }
                Part::Type(operand) => self.ty(" ", type_of(operand)),
                Part::TypeFromEnd(back) => self.ty(" ", type_of(operands.len() - 1 - back)),
                Part::ConditionType if type_of(0).is_some_and(Type::is_vector) => {
                    self.ty(" ", type_of(0));
                    self.out.push(',');
                }
                Part::ResultType => self.ty(" ", result),
                Part::OptionalResultType => self.ty(" -> ", result),
                Part::Sign(_, text) => self.out.push_str(text),
                Part::Keyword(word) => {
                    self.out.push(' ');
                    self.out.push_str(word);
                }
                Part::FlatLayout => {
                    self.out.push_str(" offset: [0], sizes: [");
                    match result.and_then(Type::memory).and_then(|flat| flat.shape[0]) {
                        Some(size) => write_int(self.out, size as i64),
                        None => self.values(&operands[next..]),
                    }
                    self.out.push_str("], strides: [1]");
                }
                Part::Space => self.out.push(' '),
                Part::Optional | Part::ConditionType | Part::SpareTypes => {}
            }
        }
    }

    pub fn values(&mut self, values: &[Value]) {
        separated(self.out, values, |out, &value| (self.name)(out, value));
    }

    fn ty(&mut self, before: &str, ty: Option<Type>) {
        if let Some(ty) = ty {
            self.out.push_str(before);
            self.out.push_str(ty.as_ref());
        }
    }
}
