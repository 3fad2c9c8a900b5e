//! A module made ready to run: what its opaque ops are, what its symbols stand for, and how long its values live.

mod affine;
mod body;
mod lifetimes;
mod role;
mod scanner;
mod symbols;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use affine::{Map, Set, Step};
pub use body::{Body, MAX_CALL_DEPTH};
pub use role::{IndexOp, MemoryOp, Role, ViewOp, Window};
pub use scanner::Mixed;
pub use symbols::Global;

use self::lifetimes::Lifetimes;
use self::scanner::Scanner;
use self::symbols::Symbols;
use super::keys::{digest, key};
use crate::ir::{Constant, Ir, Op, OpId, Order, RegionId, Type, Value};
use crate::module::Module;

/// A folder may move lanes across an op with no more than this many, so it is not taken as a whole.
const FEW_LANES: u64 = 64;

pub struct Code<'a> {
    pub ir: &'a Ir,
    pub lifetimes: Lifetimes,
    module: Option<&'a Module>,
    symbols: Symbols<'a>,
    opaque: FxHashMap<OpId, Opaque>,
    /// The types that the reader does not know, and the text of an op that we run gives.
    types: FxHashMap<Value, Type>,
    /// The constants that the reader has not decoded: their lanes, or else a digest of what they are.
    literals: FxHashMap<OpId, Result<Constant, u64>>,
    /// The number of lines before the module in its file.
    pub lines_before: usize,
    lines: OnceLock<Vec<Option<usize>>>,
}

/// An op that the IR does not model.
pub struct Opaque {
    pub name: String,
    pub role: Role,
    /// Equal for two ops that do the same to the same operands.
    pub signature: u64,
    /// Whether it only computes its results, should its role not cover the operands that it gets.
    pub is_pure: bool,
    /// The definition of the function that it calls, or of the global that it gets.
    pub referent: Option<OpId>,
    /// The symbols that it refers to.
    mentions: Vec<String>,
}

impl<'a> Code<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut code =
            Code { module: Some(module), symbols: Symbols::new(module), ..Code::empty(module.ir()) };
        let (ir, ops) = (module.ir(), Order::new(module.ir()).ops);
        let mut texts = Vec::new();
        for op in ops {
            match &*ir[op].op {
                Op::Opaque => texts.push((op, module.blanked(op))),
                Op::Constant(Constant::Unknown(text)) => {
                    let ty = ir[op].results.get(0).and_then(|result| ir[result].ty);
                    let lanes = ty.and_then(|ty| code.symbols.decoded(text, ty));
                    code.literals.insert(op, lanes.ok_or_else(|| code.symbols.with_resources(text)));
                }
                _ => {}
            }
        }
        for &(op, ref text) in &texts {
            let holder = ir[ir[ir[op].block].region].parent;
            let is_in_module = holder.is_none_or(|holder| module.op_name(holder).ends_with("module"));
            if is_in_module && ir[op].results.is_empty() && !module.op_name(op).ends_with("func") {
                code.symbols.define(ir, op, text);
            }
        }
        texts.iter().for_each(|(op, text)| code.read(*op, module.op_name(*op), text));
        code.read_index_ops();
        code
    }

    /// For IR that has no text, and in which each opaque op is a return.
    pub fn of_ir(ir: &'a Ir) -> Self {
        let mut code = Code::empty(ir);
        let returns = ir[Ir::TOP_BLOCK].ops.iter().filter(|&&op| *ir[op].op == Op::Opaque);
        returns.for_each(|&op| code.read(op, "return", "return"));
        code.read_index_ops();
        code
    }

    /// Affine ops and sizes run by their roles, whether or not the IR could model them.
    fn read_index_ops(&mut self) {
        for (at, op) in self.ir.ops.iter().enumerate() {
            let name = op.op.name();
            match &*op.op {
                Op::Affine(_, map) => self.read(OpId::new(at), name, &format!("{name} {map}")),
                Op::Dim(_) | Op::LoadElement => self.read(OpId::new(at), name, name),
                Op::Flatten => {
                    let flat = op.results.get(0).and_then(|it| self.ir[it].ty?.memory());
                    let size =
                        flat.and_then(|it| it.shape[0]).map_or("%size".to_owned(), |size| size.to_string());
                    self.read(
                        OpId::new(at),
                        name,
                        &format!("{name} %base to offset: [0], sizes: [{size}], strides: [1]"),
                    )
                }
                _ => {}
            }
        }
    }

    fn empty(ir: &'a Ir) -> Self {
        Code {
            ir,
            lifetimes: Lifetimes::new(ir),
            module: None,
            symbols: Symbols::default(),
            opaque: FxHashMap::default(),
            types: FxHashMap::default(),
            literals: FxHashMap::default(),
            lines_before: 0,
            lines: OnceLock::new(),
        }
    }

    fn read(&mut self, op: OpId, name: &str, text: &str) {
        let (dialect, short) = name.split_once('.').unwrap_or(("func", name));
        let is_plain = self.ir[op].regions.is_empty() && !self.ir[op].results.is_empty();
        let is_pure = is_plain && role::is_pure(dialect, short);
        let mut attributes = Scanner::new(text);
        let role = if name == "arith.constant" {
            self.tensor(attributes)
        } else {
            Role::read(dialect, short, attributes)
        };
        let role = role.unwrap_or(if is_pure { Role::Pure } else { Role::Other });
        // Printers differ in whether they spell out a dialect.
        attributes.next();
        self.note_types(op, &role, attributes);
        let (data, mentions) = self.symbols.referents(text);
        let signature = match role {
            Role::Return => key("return"),
            _ => digest((dialect, short, self.symbols.with_resources(attributes.rest()), data)),
        };
        let referent = match &role {
            Role::Call(name) | Role::Memory(MemoryOp::Global(name)) => {
                self.symbols.resolve(self.ir, op, name)
            }
            _ => None,
        };
        self.opaque
            .insert(op, Opaque { name: name.to_owned(), role, signature, is_pure, referent, mentions });
    }

    fn tensor(&self, mut text: Scanner) -> Option<Role> {
        text.next();
        let mut value = text.attribute("value").unwrap_or(text);
        let lanes = value.until(&[":"]);
        let ty: Type = value.after(":")?.until(&[]).parse().ok()?;
        ty.memory()
            .and_then(|_| self.symbols.decoded(lanes, ty))
            .map(|lanes| Role::Memory(MemoryOp::Constant(lanes)))
    }

    fn note_types(&mut self, op: OpId, role: &Role, text: Scanner) {
        if !matches!(role, Role::Memory(_) | Role::View(_)) {
            return;
        }
        let (operation, types) = (&self.ir[op], text.types());
        let listed = |at: usize| types.get(at).copied().flatten();
        let (first, last) = (listed(0), types.last().copied().flatten());
        let element = if types.len() > 1 { last } else { first.and_then(Type::memory).map(|it| it.element) };
        let (leading, result) = match role {
            Role::Memory(MemoryOp::Load(_)) => (None, element),
            Role::Memory(MemoryOp::Store(_)) => (element, first),
            Role::Memory(MemoryOp::InsertSlice(_)) => (first, last),
            Role::Memory(MemoryOp::Dim | MemoryOp::Metadata) => (None, None),
            _ => (None, last),
        };
        let operand = |at: usize| operation.operands.get(at).copied();
        let base = role.base().and_then(|(at, place)| operand(at).zip(listed(place)));
        let target = operand(1).zip(last).filter(|_| matches!(role, Role::Memory(MemoryOp::Copy)));
        let found = [base, target, operand(0).zip(leading), operation.results.get(0).zip(result)];
        self.types.extend(found.into_iter().flatten().filter(|&(value, _)| self.ir[value].ty.is_none()));
    }

    #[inline]
    pub fn opaque(&self, op: OpId) -> Option<&Opaque> {
        if matches!(*self.ir[op].op, Op::Opaque | Op::Affine(..) | Op::Dim(_) | Op::LoadElement | Op::Flatten)
        {
            self.opaque.get(&op)
        } else {
            None
        }
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Option<Type> {
        self.ir[value].ty.or_else(|| self.types.get(&value).copied())
    }

    /// The lanes of the `constant` that `op` is, or else a digest of it.
    pub fn literal<'c>(&'c self, op: OpId, constant: &'c Constant) -> Result<&'c Constant, u64> {
        match constant {
            Constant::Unknown(text) => {
                self.literals.get(&op).map_or(Err(digest(text)), |it| it.as_ref().map_err(|it| *it))
            }
            known => Ok(known),
        }
    }

    /// If `op` is arithmetic that cannot fail, and whose work does not follow its text: a bound on that work, in lanes.
    pub fn bulk(&self, op: OpId) -> Option<u64> {
        let operation = &self.ir[op];
        let lanes = |value: Option<&Value>| self.ty(*value?).filter(|ty| !ty.is_scalable())?.min_lanes();
        let result = operation.results.get(0);
        let work = match *operation.op {
            Op::Contract(_) | Op::OuterProduct(_) => {
                return Some(
                    lanes(operation.operands.first())?.saturating_mul(lanes(operation.operands.get(1))?),
                );
            }
            Op::Lanewise(op) if !op.function.can_trap() => lanes(result.as_ref()),
            Op::ConstantMask(_) | Op::CreateMask => lanes(result.as_ref()),
            Op::Reduction { .. } | Op::MultiReduction(..) => lanes(operation.operands.first()),
            _ => None,
        };
        work.filter(|&lanes| lanes > FEW_LANES)
    }

    pub fn global(&self, user: &Opaque) -> Option<&Global> {
        self.symbols.global(user.referent?)
    }

    /// The body of the function that `call` calls, if the module has it.
    pub fn callee(&self, call: &Opaque) -> Option<RegionId> {
        let function = call.referent.filter(|_| matches!(call.role, Role::Call(_)))?;
        self.ir[function].regions.first().copied().filter(|&region| !self.ir[region].blocks.is_empty())
    }

    pub fn name(&self, op: OpId) -> &str {
        self.opaque(op).map_or(self.ir[op].op.name(), |opaque| &opaque.name)
    }

    /// The line of `op` in its file, if it has one.
    pub fn line(&self, op: OpId) -> Option<usize> {
        let module = self.module?;
        let ops = (0..self.ir.ops.len()).map(OpId::new);
        // The ops that were read come first and in order, so their lines take one pass.
        let read = ops.take_while(|&op| self.ir.input_op(op) == op);
        let lines = self.lines.get_or_init(|| module.spans(read).map(|span| Some(span?.line())).collect());
        Some((*lines.get(self.ir.input_op(op).index())?)? + self.lines_before)
    }
}
