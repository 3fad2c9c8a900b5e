//! What we know of ops that we do not model, by their names.

use super::effects::role;
use super::token::Token;
use crate::ir::{RegionTraits, Role};

/// Facts about an opaque op. The default assumes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    pub traits: RegionTraits,
    pub role: Role,
    /// No use may cross into its regions.
    pub is_isolated: bool,
    /// Each `%name : type` in its header is an argument.
    pub is_function: bool,
    /// Braces after its header hold a region, whatever is in them.
    pub has_body: bool,
    /// Each argument in its header is written `%name =`.
    pub assigns_arguments: bool,
    /// Its custom form is `%a, %b : type, type`.
    pub lists_types: bool,
    /// We do not know the habits of its dialect, whose name the ops in its regions may leave out.
    pub has_own_dialect: bool,
    /// Its dialect is not one whose parsers are known to take only the liberties that this file lists.
    pub is_foreign: bool,
    /// A name in its header that is in scope may also, or only, name an argument of an isolated region.
    pub may_shadow: bool,
    /// Its brackets may hold affine expressions, whose parser tells operands apart by their `%name` alone.
    pub may_have_subscripts: bool,
}

impl Known {
    pub fn about(name: &str) -> Self {
        let (dialect, short) = name.split_once('.').unwrap_or(("", name));
        let is_function = short == "func";
        let is_structured = matches!(dialect, "scf" | "affine");
        let is_open = is_structured || matches!(dialect, "linalg" | "tensor" | "memref" | "vector");
        let is_module = matches!(dialect, "" | "builtin") && short == "module";
        let runs_once = is_structured && matches!(short, "if" | "index_switch" | "execute_region");
        let assigns_arguments = runs_once || is_structured && matches!(short, "for" | "while");
        let is_ours =
            matches!((dialect, short), ("func" | "cf" | "arith" | "math", _) | ("", "return" | "call"));
        let is_mask = name == "vector.mask";
        let is_foreign = !(is_open || is_module || is_ours || is_surveyed(dialect));
        Known {
            traits: RegionTraits {
                captures: is_open,
                runs_once,
                ordered: is_open
                    || matches!(dialect, "omp" | "acc")
                    || name == "gpu.launch"
                    || is_function && matches!(dialect, "func" | "llvm" | "gpu" | "spirv"),
                is_loop: is_structured && matches!(short, "for" | "while" | "parallel" | "forall"),
                frozen: is_mask || restricts_contents(dialect, short),
            },
            role: role(dialect, short),
            is_isolated: is_module || name == "func.func",
            is_function,
            has_body: is_function
                || is_mask
                || is_module
                || matches!(name, "memref.alloca_scope" | "gpu.module" | "gpu.warp_execute_on_lane_0")
                || name == "emitc.if"
                || assigns_arguments && short != "index_switch"
                || is_structured && matches!(short, "forall" | "parallel"),
            assigns_arguments: assigns_arguments || is_mask,
            lists_types: matches!(
                (dialect, short),
                ("" | "func", "return") | ("scf" | "affine" | "vector", "yield")
            ),
            has_own_dialect: !(is_open || is_module || is_ours || matches!(dialect, "llvm" | "gpu")),
            is_foreign,
            may_shadow: is_foreign && !is_function || name == "emitc.expression",
            may_have_subscripts: is_foreign || dialect == "affine" && has_subscripts(short),
        }
    }
}

/// The other dialects of MLIR 22 whose custom forms were gone through.
fn is_surveyed(dialect: &str) -> bool {
    matches!(dialect, "llvm" | "gpu" | "spirv" | "omp" | "acc" | "async" | "emitc" | "tosa" | "sparse_tensor")
        || matches!(dialect, "index" | "complex" | "bufferization" | "ub" | "ptr" | "quant" | "shard" | "mpi")
        || matches!(dialect, "nvvm" | "nvgpu" | "rocdl" | "amdgpu" | "xegpu" | "xevm" | "ml_program")
        || matches!(dialect, "amx" | "x86vector" | "arm_neon" | "arm_sme" | "arm_sve")
}

/// Whether the brackets of this op of `affine` hold expressions, and not lists of operands.
fn has_subscripts(short: &str) -> bool {
    matches!(short, "load" | "store" | "vector_load" | "vector_store" | "prefetch" | "parallel")
        || matches!(short, "dma_start" | "dma_wait")
}

/// The token that an op which is not foreign takes for an optional operand or attribute, if it comes right
/// after `text`.
pub fn optional_end(name: &str, text: &str) -> Option<Token> {
    match name {
        "vector.print" | "nvgpu.device_async_create_group" if text == name => Some(Token::Value),
        "nvvm.barrier" if !text.contains("->") => Some(Token::String),
        _ => None,
    }
}

/// Whether only certain ops may stand in the op's regions.
fn restricts_contents(dialect: &str, short: &str) -> bool {
    match dialect {
        "scf" => short == "forall.in_parallel",
        "emitc" => short == "expression",
        "spirv" => short == "SpecConstantOperation",
        "acc" | "omp" => short.starts_with("atomic."),
        _ => false,
    }
}

/// Whether a word without a dot names an op of `builtin` or `func`, or a terminator.
pub fn is_short_op_name(word: &str) -> bool {
    matches!(
        word,
        "return" | "yield" | "call" | "call_indirect" | "constant" | "module" | "unrealized_conversion_cast"
    )
}

/// Whether a word is more likely a terminator than the name of a unit attribute.
pub fn is_terminator(word: &str) -> bool {
    matches!(word.rsplit('.').next(), Some("return" | "yield" | "terminator"))
}

/// Whether a word that starts a line is known to go on with the op above.
pub fn continues_op(word: &str) -> bool {
    matches!(word, "else" | "do" | "cond" | "case" | "default" | "attributes" | "loc" | "to" | "step")
        || matches!(word, "ins" | "outs" | "iter_args" | "init" | "combiner" | "reducer" | "into" | "from")
}
