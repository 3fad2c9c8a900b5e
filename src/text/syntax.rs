//! The custom form of each modelled op, which the reader and the writer both follow.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::token::Token;
use crate::ir::{
    Access, AffineKind, AffineMap, Bits, Combiner, Constant, Contraction, Function, Ints, MemoryKind, Op,
    Position, Signature, Transfer,
};

/// One part of a custom form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Operand,
    /// All operands, with commas between them.
    Operands,
    /// `, %x` if the op has its optional last operand.
    Optional,
    /// `[%i, %j]`, after the base that they index.
    Indices,
    /// `[0, %i]`
    Mixed,
    /// `[1, 0]`
    List,
    /// `<add>`
    Kind,
    Predicate,
    /// `exact`, a rounding mode, `overflow<...>` and `fastmath<...>`.
    Flags,
    /// The attribute of a constant, with its type.
    Literal,
    /// An affine map and its operands: `#map(%i)[%n]`.
    Mapping,
    /// The dictionary of inherent attributes that opens a contraction.
    Traits,
    /// The dictionary of the attributes that no other part holds.
    Attributes,
    /// The type of this operand.
    Type(usize),
    /// The type of the operand that is this far from the last.
    TypeFromEnd(usize),
    /// `type,` if the condition of a select is a vector.
    ConditionType,
    ResultType,
    /// Only read: more types after commas, which MLIR ignores.
    SpareTypes,
    /// `-> type` if there is a result.
    OptionalResultType,
    /// A token, and how it is written.
    Sign(Token, &'static str),
    Keyword(&'static str),
    /// Only written: the offset, size and stride of a flat view.
    FlatLayout,
    /// Only written.
    Space,
}

pub fn format(op: &Op) -> &'static [Part] {
    use Part::*;
    const COMMA: Part = Sign(Token::Comma, ",");
    const COLON: Part = Sign(Token::Colon, " :");
    const ARROW: Part = Sign(Token::Arrow, " ->");
    const OPEN: Part = Sign(Token::OpenBracket, " [");
    const CLOSE: Part = Sign(Token::CloseBracket, "]");
    const TO: Part = Keyword("to");
    const FROM: Part = Keyword("from");
    const INTO: Part = Keyword("into");
    const X: Part = Operand;
    const DICT: Part = Attributes;
    const FIRST: Part = Type(0);
    const SECOND: Part = Type(1);
    const OFFSETS: Part = TypeFromEnd(2);
    const MASK: Part = TypeFromEnd(1);
    const LAST: Part = TypeFromEnd(0);
    const RESULT: Part = ResultType;

    #[rustfmt::skip]
    let parts: &[Part] = match op {
        Op::Constant(_) => &[DICT, Literal],
        Op::Poison | Op::Step => &[DICT, COLON, RESULT],
        Op::Vscale => &[DICT],
        Op::Extract(_) => &[X, Mixed, DICT, COLON, RESULT, FROM, FIRST],
        Op::Insert(_) => &[X, COMMA, X, Space, Mixed, DICT, COLON, FIRST, INTO, SECOND],
        Op::Shuffle(_) => &[X, COMMA, X, Space, List, DICT, COLON, FIRST, COMMA, SECOND],
        Op::Transpose(_) => &[X, COMMA, Space, List, DICT, COLON, FIRST, TO, RESULT],
        Op::Broadcast | Op::ShapeCast | Op::Bitcast | Op::ExtractSlice(_) | Op::Cast(_) =>
            &[X, DICT, COLON, FIRST, TO, RESULT],
        Op::InsertSlice(_) => &[X, COMMA, X, DICT, COLON, FIRST, INTO, SECOND],
        Op::FromElements | Op::CreateMask | Op::Concat => &[Operands, DICT, COLON, RESULT],
        Op::ToElements => &[X, DICT, COLON, FIRST],
        Op::Interleave => &[X, COMMA, X, DICT, COLON, FIRST, ARROW, RESULT],
        Op::Deinterleave => &[X, DICT, COLON, FIRST, ARROW, RESULT],
        Op::ScalableExtract(_) => &[X, List, DICT, COLON, RESULT, FROM, FIRST],
        Op::ScalableInsert(_) => &[X, COMMA, X, List, DICT, COLON, FIRST, INTO, SECOND],
        Op::ConstantMask(_) => &[Space, List, DICT, COLON, RESULT],

        Op::Lanewise(lanewise) => match lanewise.function.signature() {
            Signature::Int(_) | Signature::Float(_) => &[Operands, Flags, DICT, COLON, RESULT],
            Signature::CompareInt | Signature::CompareFloat =>
                &[Predicate, COMMA, Operands, Flags, DICT, COLON, FIRST],
            Signature::Classify => &[X, DICT, COLON, FIRST],
            Signature::FloatAndInt => &[X, COMMA, X, Flags, DICT, COLON, FIRST, COMMA, SECOND],
            Signature::Select => &[X, COMMA, X, COMMA, X, DICT, COLON, ConditionType, RESULT],
            Signature::Cast => &[X, Flags, DICT, COLON, FIRST, TO, RESULT],
        },

        Op::Reduction { .. } => &[Kind, COMMA, X, Optional, Flags, DICT, COLON, FIRST, INTO, RESULT],
        Op::MultiReduction(..) => &[Kind, COMMA, X, COMMA, X, DICT, Space, List, COLON, FIRST, TO, RESULT],
        Op::Contract(_) =>
            &[Traits, X, COMMA, X, COMMA, X, DICT, COLON, FIRST, COMMA, SECOND, SpareTypes, INTO, RESULT],
        Op::OuterProduct(_) => &[X, COMMA, X, Optional, DICT, COLON, FIRST, COMMA, SECOND],

        Op::Load(_) => &[X, Indices, DICT, COLON, FIRST, COMMA, RESULT],
        Op::LoadElement => &[X, Indices, DICT, COLON, FIRST],
        Op::Flatten => &[X, TO, FlatLayout, DICT, COLON, FIRST, TO, RESULT],
        Op::Store(_) => &[X, COMMA, X, Indices, DICT, COLON, SECOND, COMMA, FIRST],
        Op::MaskedLoad(_) | Op::ExpandLoad(_) =>
            &[X, Indices, COMMA, X, COMMA, X, DICT, COLON, FIRST, COMMA, MASK, COMMA, LAST, INTO, RESULT],
        Op::MaskedStore(_) | Op::CompressStore(_) =>
            &[X, Indices, COMMA, X, COMMA, X, DICT, COLON, FIRST, COMMA, MASK, COMMA, LAST],
        Op::Gather(_) => &[
            X, Indices, OPEN, X, CLOSE, COMMA, X, COMMA, X, DICT,
            COLON, FIRST, COMMA, OFFSETS, COMMA, MASK, COMMA, LAST, INTO, RESULT,
        ],
        Op::Scatter(_) => &[
            X, Indices, OPEN, X, CLOSE, COMMA, X, COMMA, X, DICT,
            COLON, FIRST, COMMA, OFFSETS, COMMA, MASK, COMMA, LAST, OptionalResultType,
        ],
        Op::TransferRead(_) => &[X, Indices, COMMA, X, Optional, DICT, COLON, FIRST, COMMA, RESULT],
        Op::TransferWrite(_) => &[X, COMMA, X, Indices, Optional, DICT, COLON, FIRST, COMMA, SECOND],

        Op::Dim(_) => &[DICT, X, COMMA, X, COLON, FIRST],
        Op::Affine(..) => &[Mapping, DICT],

        // These have regions, which no format describes, or are no ops of MLIR.
        Op::Opaque | Op::Masked(_) | Op::Elementwise { .. } => &[],
    };
    parts
}

/// The custom form of `llvm.mlir.constant`, which is only read.
pub const LLVM_CONSTANT: &[Part] = &[
    Part::Sign(Token::OpenParen, "("),
    Part::Literal,
    Part::Sign(Token::CloseParen, ")"),
    Part::Attributes,
    Part::Sign(Token::Colon, " :"),
    Part::ResultType,
];

/// An op of the kind that MLIR calls `name`, whose attributes are yet to be read.
pub fn blank_op(name: &str) -> Option<&'static Op> {
    static BY_NAME: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
        use Op::*;
        let (position, list, access, add) = (Position::at(&[]), Ints::new, Access::default(), Combiner::Add);
        let contraction = Contraction { maps: Default::default(), reduces: Default::default(), kind: add };
        let transfer =
            Arc::new(Transfer { map: Default::default(), in_bounds: Default::default(), masked: false });
        #[rustfmt::skip]
        let ops = [
            Constant(self::Constant::Splat(Bits::ZERO)), Poison, Step, Vscale, CreateMask, ConstantMask(list()),
            Extract(position.clone()), Insert(position), Shuffle(list()), Broadcast, ShapeCast, Bitcast,
            Transpose(list()), ExtractSlice(list()), InsertSlice(list()), FromElements, ToElements,
            Interleave, Deinterleave, ScalableExtract(0), ScalableInsert(0),
            Reduction { kind: add, fastmath: 0 }, MultiReduction(add, list()), Contract(contraction.into()),
            OuterProduct(add), Load(access), Store(access), MaskedLoad(access), MaskedStore(access),
            ExpandLoad(access), CompressStore(access), Gather(access), Scatter(access),
            TransferRead(transfer.clone()), TransferWrite(transfer),
            Cast(MemoryKind::Memref), Cast(MemoryKind::Tensor), Dim(MemoryKind::Memref), Dim(MemoryKind::Tensor),
        ];
        let lanewise = Function::ALL.iter().map(|&function| Lanewise(function.into()));
        let map = Arc::new(AffineMap { inputs: 0, results: Vec::new() });
        let affine =
            [AffineKind::Apply, AffineKind::Min, AffineKind::Max].map(|kind| Affine(kind, map.clone()));
        let of_llvm = [("llvm.mlir.constant", ops[0].clone()), ("llvm.mlir.poison", Poison)];
        ops.into_iter().chain(lanewise).chain(affine).map(|op| (op.name(), op)).chain(of_llvm).collect()
    });
    BY_NAME.get(name)
}

/// The names of a comparison's predicates, by number.
pub fn predicates(function: Function) -> &'static [&'static str] {
    if function == Function::CmpI {
        &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
    } else {
        &[
            "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
            "une", "uno", "true",
        ]
    }
}

/// The names of the fastmath flags, by bit.
pub const FASTMATH: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
/// All fastmath flags, which are written `fast`.
pub const FAST: u8 = 0x7F;

/// The names of the rounding modes, by number.
pub const ROUNDING: [&str; 5] = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];
