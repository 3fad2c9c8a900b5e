//! What the interpreter makes of an op that the IR does not model, read from its custom or generic form.

use super::affine::{Map, Set};
use super::scanner::{Mixed, Scanner};
use crate::ir::Constant;

/// Operands are in the same order in both forms.
#[derive(Clone, Debug)]
pub enum Role {
    For {
        unsigned: bool,
    },
    AffineFor {
        lower: Map,
        upper: Map,
        step: i64,
    },
    If,
    AffineIf(Set),
    /// `scf.index_switch`, with the case of each region. `None` is the default.
    Switch(Vec<Option<i64>>),
    While,
    /// The definition of a function, which does nothing where it stands.
    Function,
    /// Its region runs once: `scf.execute_region`, `memref.alloca_scope` or a module.
    Execute,
    /// `scf.yield`, `scf.condition` and their like.
    Yield,
    Branch,
    ConditionalBranch,
    Return,
    /// Of this symbol.
    Call(String),
    /// A `vector.mask` that the reader has left apart from the op in it.
    Mask,
    /// An `arith.select` that the reader has not modelled, as on tensors.
    Select,
    Index(IndexOp),
    Memory(MemoryOp),
    View(ViewOp),
    /// Its results are some function of its operands.
    Pure,
    /// An event: we know nothing of it.
    Other,
}

#[derive(Clone, Debug)]
pub enum IndexOp {
    /// `affine.apply`, and `affine.min`.
    Least(Map),
    Greatest(Map),
    Linearize {
        basis: Mixed,
        disjoint: bool,
    },
    Delinearize(Mixed),
}

/// Most are for tensors as for memrefs.
#[derive(Clone, Debug)]
pub enum MemoryOp {
    /// With the map of its subscripts, if it is affine.
    Load(Option<Map>),
    Store(Option<Map>),
    Dim,
    Allocate {
        on_heap: bool,
    },
    /// An `arith.constant` of a tensor, with these lanes.
    Constant(Constant),
    Free,
    Copy,
    Global(String),
    InsertSlice(Window),
    /// `memref.extract_strided_metadata`
    Metadata,
}

/// An op that gives other coordinates to the cells of its first operand.
#[derive(Clone, Debug)]
pub enum ViewOp {
    /// `memref.subview` or `tensor.extract_slice`
    Slice(Window),
    Reinterpret(Window),
    Collapse(Vec<Vec<usize>>),
    /// The groups of dimensions, and their sizes.
    Expand(Vec<Vec<usize>>, Mixed),
    Transpose(Vec<usize>),
    /// `vector.type_cast`
    Regroup,
    /// `memref.view`
    Bytes,
    /// `memref.assume_alignment`, to this many bytes.
    Aligned(u64),
}

/// Offsets, sizes and strides.
pub type Window = [Mixed; 3];

impl Role {
    /// `None` for an op that we do not know, or whose text is not as we know it. The text starts with its name.
    pub fn read(dialect: &str, name: &str, mut text: Scanner) -> Option<Role> {
        let is_generic = text.next()?.starts_with('"');
        // Where a generic form has this attribute, or else where the custom form has this token.
        let find = |attribute, token| if is_generic { text.attribute(attribute) } else { text.at(token) };
        let map = || Map::read(&mut find("map", "affine_map")?);
        let subscripts = || if is_generic { map() } else { Map::subscripts(&mut text.at("[")?) };
        let symbol = || text.symbols().next().map(String::from);
        let window = || {
            let mut rest = text;
            let mut list = |attribute| {
                rest = if is_generic { text.attribute(attribute) } else { rest.at("[") }?;
                rest.mixed()
            };
            Some([list("static_offsets")?, list("static_sizes")?, list("static_strides")?])
        };
        let groups = || {
            let group = |text: &mut Scanner| text.list(["[", "]"], |text| text.integer()?.try_into().ok());
            find("reassociation", "[")?.list(["[", "]"], group)
        };
        let mixed =
            |attribute, word| if is_generic { text.attribute(attribute) } else { text.after(word) }?.mixed();
        let has = |word| text.after(word).is_some();

        Some(match (dialect, name) {
            ("scf", "for") => Role::For { unsigned: has("unsigned") || has("unsignedCmp") },
            ("scf", "if") => Role::If,
            ("scf", "index_switch") if is_generic => {
                Role::Switch([vec![None], text.attribute("cases")?.mixed()?].concat())
            }
            ("scf", "index_switch") => {
                let cases = std::iter::successors(text.after("case"), |rest| rest.after("case"));
                let cases: Option<Vec<i64>> = cases.map(|mut case| case.integer()).collect();
                Role::Switch(cases?.into_iter().map(Some).chain([None]).collect())
            }
            ("scf", "while") => Role::While,
            (_, "func") => Role::Function,
            ("scf", "execute_region") | ("func" | "builtin", "module") | ("memref", "alloca_scope") => {
                Role::Execute
            }
            ("scf" | "affine", "yield") | ("scf", "condition") | ("memref", "alloca_scope.return") => {
                Role::Yield
            }
            ("cf" | "llvm", "br") => Role::Branch,
            ("cf" | "llvm", "cond_br") => Role::ConditionalBranch,
            (_, "return") => Role::Return,
            ("func", "call") => Role::Call(symbol()?),
            ("vector", "mask") => Role::Mask,
            ("arith", "select") => Role::Select,

            ("affine", "for") => affine_for(text, is_generic)?,
            ("affine", "if") => Role::AffineIf(Set::read(&mut { text })?),
            ("affine", "apply" | "min") => Role::Index(IndexOp::Least(map()?)),
            ("affine", "max") => Role::Index(IndexOp::Greatest(map()?)),
            ("affine", "linearize_index") => Role::Index(IndexOp::Linearize {
                basis: mixed("static_basis", "by")?,
                disjoint: has("disjoint"),
            }),
            ("affine", "delinearize_index") => {
                Role::Index(IndexOp::Delinearize(mixed("static_basis", "into")?))
            }

            ("affine", "load" | "vector_load") => Role::Memory(MemoryOp::Load(Some(subscripts()?))),
            ("affine", "store" | "vector_store") => Role::Memory(MemoryOp::Store(Some(subscripts()?))),
            ("memref", "load") | ("tensor", "extract") => Role::Memory(MemoryOp::Load(None)),
            ("memref", "store") | ("tensor", "insert") => Role::Memory(MemoryOp::Store(None)),
            ("memref" | "tensor", "dim") => Role::Memory(MemoryOp::Dim),
            ("memref", "alloc" | "alloca") | ("tensor", "empty") => {
                Role::Memory(MemoryOp::Allocate { on_heap: name == "alloc" })
            }
            ("memref", "dealloc") => Role::Memory(MemoryOp::Free),
            ("memref", "copy") => Role::Memory(MemoryOp::Copy),
            ("memref", "get_global") => Role::Memory(MemoryOp::Global(symbol()?)),
            ("memref", "extract_strided_metadata") => Role::Memory(MemoryOp::Metadata),
            ("tensor", "insert_slice") => Role::Memory(MemoryOp::InsertSlice(window()?)),

            ("memref", "subview") | ("tensor", "extract_slice") => Role::View(ViewOp::Slice(window()?)),
            ("memref", "reinterpret_cast") => Role::View(ViewOp::Reinterpret(window()?)),
            ("memref" | "tensor", "collapse_shape") => Role::View(ViewOp::Collapse(groups()?)),
            ("memref" | "tensor", "expand_shape") => {
                Role::View(ViewOp::Expand(groups()?, mixed("static_output_shape", "output_shape")?))
            }
            ("memref", "transpose") => {
                Role::View(ViewOp::Transpose(Map::read(&mut find("permutation", "(")?)?.permutation()?))
            }
            ("memref", "view") => Role::View(ViewOp::Bytes),
            ("memref", "assume_alignment") => {
                let mut bytes = if is_generic { text.attribute("alignment") } else { text.after(",") }?;
                Role::View(ViewOp::Aligned(bytes.integer()?.try_into().ok()?))
            }
            ("vector", "type_cast") => Role::View(ViewOp::Regroup),
            _ => return None,
        })
    }

    /// Where its custom form lists their types: which operand is the memref or tensor, and the place of its type.
    pub fn base(&self) -> Option<(usize, usize)> {
        match self {
            Role::Memory(MemoryOp::Store(_)) => Some((1, 0)),
            Role::Memory(MemoryOp::InsertSlice(_)) => Some((1, 1)),
            Role::Memory(MemoryOp::Allocate { .. } | MemoryOp::Constant(_) | MemoryOp::Global(_)) => None,
            Role::Memory(_) | Role::View(_) => Some((0, 0)),
            _ => None,
        }
    }
}

fn affine_for(text: Scanner, is_generic: bool) -> Option<Role> {
    if is_generic {
        let map = |name| Map::read(&mut text.attribute(name)?);
        let step = text.attribute("step")?.integer()?;
        return Some(Role::AffineFor { lower: map("lowerBoundMap")?, upper: map("upperBoundMap")?, step });
    }
    let mut text = text.after("=")?;
    let lower = Map::bound(&mut text)?;
    text.expect("to")?;
    let upper = Map::bound(&mut text)?;
    Some(Role::AffineFor { lower, upper, step: if text.eat("step") { text.integer()? } else { 1 } })
}

/// Whether an op that has results and no regions is known to do nothing but compute them.
pub fn is_pure(dialect: &str, name: &str) -> bool {
    match dialect {
        "arith" | "math" | "index" | "tensor" | "complex" | "builtin" | "ub" => true,
        "affine" => matches!(name, "apply" | "min" | "max") || name.ends_with("linearize_index"),
        "memref" => {
            matches!(name, "dim" | "rank")
                || ["cast", "_shape", "view"].iter().any(|end| name.ends_with(end))
                || name.starts_with("extract_")
        }
        "vector" => {
            name.contains("insert") || name.contains("extract") || name.ends_with("cast") || name == "scan"
        }
        "llvm" => name.starts_with("mlir."),
        _ => false,
    }
}
