//! The one table of what the ops of upstream dialects do, for those whose attributes we do not model.

use crate::ir::{Function, Role};

impl Role {
    /// That of an op with this text among the attributes of its generic form.
    pub fn with_attributes(self, text: &str) -> Role {
        match self {
            Role::For { is_unsigned } => {
                Role::For { is_unsigned: is_unsigned || text.contains("unsignedCmp") }
            }
            role => role,
        }
    }
}

/// An op that is not listed may do anything.
pub fn role(dialect: &str, name: &str) -> Role {
    match (dialect, name) {
        ("scf", "for") => Role::For { is_unsigned: false },
        ("affine", "for") => Role::AffineFor,
        ("scf", "while") => Role::While,
        ("scf", "if") => Role::If,
        ("scf", "index_switch" | "execute_region") | ("affine", "if") => Role::Choice,
        ("scf" | "affine", "yield") => Role::Yield,
        ("scf", "condition") => Role::Condition,
        ("cf", "br") => Role::Branch,
        ("cf", "cond_br") => Role::BranchIf,

        ("memref", "load") => Role::Load,
        ("memref", "store") => Role::Store,
        ("affine", "load" | "vector_load") => Role::Read,
        ("memref", "alloc" | "alloca") => Role::Allocation,
        ("memref", "dealloc") => Role::Free,
        ("tensor", "empty") => Role::Empty,
        ("memref", "subview" | "view" | "transpose" | "collapse_shape" | "expand_shape")
        | ("memref", "cast" | "reinterpret_cast" | "memory_space_cast" | "extract_strided_metadata")
        | ("vector", "type_cast") => Role::View,

        ("memref", "dim" | "rank" | "get_global" | "extract_aligned_pointer_as_index")
        | ("tensor", "dim" | "rank" | "cast" | "bitcast" | "reshape" | "collapse_shape" | "expand_shape")
        | ("tensor", "extract" | "insert" | "extract_slice" | "insert_slice")
        | ("tensor", "from_elements" | "splat" | "concat")
        | ("affine", "apply" | "min" | "max" | "linearize_index" | "delinearize_index")
        | ("" | "builtin", "unrealized_conversion_cast")
        | ("vector", "scan")
        | ("arith", "constant" | "addui_extended" | "mulsi_extended" | "mului_extended")
        | ("arith", "scaling_extf" | "scaling_truncf")
        | ("math", "clampf" | "sincos")
        | (
            "index",
            "constant" | "bool.constant" | "casts" | "castu" | "cmp" | "add" | "sub" | "mul" | "sizeof",
        )
        | ("index", "divs" | "divu" | "ceildivs" | "ceildivu" | "floordivs" | "rems" | "remu")
        | ("index", "maxs" | "maxu" | "mins" | "minu" | "and" | "or" | "xor" | "shl" | "shrs" | "shru")
        | ("complex", "constant" | "create" | "re" | "im" | "add" | "sub" | "mul" | "div" | "neg" | "conj")
        | ("llvm", "mlir.constant" | "mlir.undef" | "mlir.zero" | "mlir.addressof")
        | ("llvm", "extractvalue" | "insertvalue" | "extractelement" | "insertelement" | "shufflevector")
        | ("llvm", "getelementptr" | "bitcast" | "addrspacecast" | "ptrtoint" | "inttoptr") => Role::Pure,
        // These are modelled, unless they are on tensors.
        ("arith" | "math", _) if Function::named(&format!("{dialect}.{name}")).is_some() => Role::Pure,
        _ => Role::Unknown,
    }
}
