//! The code to run, and what the interpreter makes of its opaque ops.

use rustc_hash::FxHashMap;

use super::inputs::key;
use crate::ir::{Ir, Op, OpId, RegionId, Type, Value};

/// A region whose entry block's arguments are the inputs.
pub struct Body<'a> {
    pub ir: &'a Ir,
    pub region: RegionId,
    opaque: FxHashMap<OpId, Opaque>,
    /// The number of ops in it, at any depth.
    pub size: usize,
    pub has_modelled_ops: bool,
    /// Some op may give another result under the declared data layout than under the interpreter's.
    pub needs_its_layout: bool,
}

/// An op that the IR does not model.
pub struct Opaque {
    pub name: String,
    pub role: Role,
    /// Equal for two ops that do the same to the same operands.
    pub signature: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    For {
        unsigned: bool,
    },
    If,
    While,
    /// The definition of a function, which does nothing where it stands.
    Function,
    /// `scf.execute_region`, or a module.
    Execute,
    Yield,
    /// `scf.condition`
    Condition,
    Branch,
    ConditionalBranch,
    Return,
    /// `memref.dim` or `tensor.dim`
    Dim,
    /// Its results are some function of its operands.
    Pure,
    /// An event that may write any memory.
    Call,
    /// An event that writes no memory that existed before it.
    Reads,
    /// An event of which we know nothing.
    Other,
}

impl<'a> Body<'a> {
    /// `describe` gives the name of an opaque op, and text for all else that sets it apart but its operands
    /// and regions. Ops with the names of MLIR's control flow really branch and loop.
    pub fn new<N: AsRef<str>, T: AsRef<str>>(
        ir: &'a Ir,
        region: RegionId,
        describe: impl Fn(OpId) -> (N, T),
    ) -> Self {
        let mut body = Body {
            ir,
            region,
            opaque: FxHashMap::default(),
            size: 0,
            has_modelled_ops: false,
            needs_its_layout: false,
        };
        let mut regions = vec![region];
        while let Some(region) = regions.pop() {
            for &op in ir[region].blocks.iter().flat_map(|&block| &ir[block].ops) {
                body.size += 1;
                body.has_modelled_ops |= *ir[op].op != Op::Opaque;
                body.needs_its_layout |= depends_on_layout(ir, op);
                if *ir[op].op == Op::Opaque {
                    let (name, text) = describe(op);
                    let is_plain = ir[op].regions.is_empty() && !ir[op].results.is_empty();
                    let opaque = Opaque::new(name.as_ref(), text.as_ref(), is_plain);
                    regions.extend(ir[op].regions.iter().filter(|_| opaque.role != Role::Function));
                    body.opaque.insert(op, opaque);
                }
            }
        }
        body
    }

    pub fn opaque(&self, op: OpId) -> Option<&Opaque> {
        self.opaque.get(&op)
    }

    /// The sorted signatures of the ops that are events whenever they run.
    pub fn events(&self) -> Vec<u64> {
        let events =
            self.opaque.values().filter(|op| matches!(op.role, Role::Call | Role::Reads | Role::Other));
        let mut signatures: Vec<u64> = events.map(|op| op.signature).collect();
        signatures.sort_unstable();
        signatures
    }
}

fn depends_on_layout(ir: &Ir, op: OpId) -> bool {
    let (op, layout) = (&ir[op], ir.data_layout(ir[op].block));
    let is_index = |value: Value| ir[value].ty.is_some_and(|ty| ty.element() == Type::index());
    layout.is_big_endian && *op.op == Op::Bitcast
        || layout.index_bits != 64 && op.operands.iter().copied().chain(op.results.iter()).any(is_index)
}

impl Opaque {
    fn new(name: &str, text: &str, is_plain: bool) -> Self {
        let (dialect, rest) = name.split_once('.').unwrap_or(("func", name));
        let role = match (dialect, rest) {
            ("scf", "for") => Role::For { unsigned: text.contains("unsigned") },
            ("scf", "if") => Role::If,
            ("scf", "while") => Role::While,
            (_, "func") => Role::Function,
            ("scf", "execute_region") | ("func" | "builtin", "module") => Role::Execute,
            ("scf", "yield") => Role::Yield,
            ("scf", "condition") => Role::Condition,
            ("cf" | "llvm", "br") => Role::Branch,
            ("cf" | "llvm", "cond_br") => Role::ConditionalBranch,
            (_, "return") => Role::Return,
            ("memref" | "tensor", "dim") => Role::Dim,
            (_, "call" | "call_indirect") => Role::Call,
            ("memref" | "affine", "load" | "vector_load" | "alloc" | "alloca") => Role::Reads,
            _ if is_plain && is_pure(dialect, rest) => Role::Pure,
            _ => Role::Other,
        };
        // Printers differ in spacing, and in whether they spell out a dialect.
        let attributes = text.split_once(rest).map_or(text, |(_, after)| after);
        let attributes: String = attributes.split_whitespace().collect();
        // A subscript has the same value as a dimension and as a symbol.
        let attributes = if dialect == "affine" { attributes.replace("symbol(%)", "%") } else { attributes };
        let signature = if role == Role::Return { key("return") } else { key((dialect, rest, attributes)) };
        Opaque { name: name.to_owned(), role, signature }
    }
}

fn is_pure(dialect: &str, name: &str) -> bool {
    match dialect {
        "arith" | "math" | "index" | "tensor" | "complex" | "builtin" | "ub" => true,
        "affine" => matches!(name, "apply" | "min" | "max") || name.ends_with("linearize_index"),
        "memref" => {
            name.ends_with("cast")
                || name.ends_with("_shape")
                || name.ends_with("view")
                || name.starts_with("extract_")
        }
        "vector" => {
            name.contains("insert") || name.contains("extract") || name.ends_with("cast") || name == "scan"
        }
        "llvm" => name.starts_with("mlir."),
        _ => false,
    }
}
