//! Truth values and bit vectors that are either known or terms over unknown inputs.
//!
//! Every operation gives a constant if its operands are constants. So the meaning of an op is written once, in these
//! operations: on known lanes it computes, and on unknown ones it builds a formula. Equal terms are one node.

mod float;
mod fold;
mod format;
mod words;

use std::cell::RefCell;
use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub use float::{Float, Rounding};
pub use fold::{signed, wrapped};
pub use format::Format;

use crate::ir::Bits;

/// The nodes that [`Bit`]s and [`Word`]s refer to. Each comes after its operands.
pub struct Terms {
    nodes: RefCell<IndexSet<Node, FxBuildHasher>>,
    /// Whether `x * 1.0` and the like are simplified. The proofs of the rules do without, as they are about those.
    pub knows_float_identities: bool,
}

/// A truth value: the number of a node, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

/// A bit vector. Constants sort after terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(4))]
pub struct Word {
    /// The width, with [`Word::INLINE`] set if the payload is the value and not the number of a node.
    header: u32,
    payload: u64,
}

pub type Words = SmallVec<[Word; 3]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    False,
    And(Bit, Bit),
    Test(Test, Word, Word),
    /// A constant of this width, which is more than 64.
    Wide(Bits, u32),
    /// The unknown function with this key, on these operands. The second field is the width of its result.
    Input(u64, u32, Words),
    Choice(Bit, Word, Word),
    Binary(Binary, Word, Word),
    /// From this bit on, this many.
    Slice(Word, u32, u32),
    /// The high part and the low part.
    Join(Word, Word),
    /// To this width.
    SignExtend(Word, u32),
    Float(Float, Format, Words),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Below,
    Less,
    ProductOverflows { signed: bool },
}

/// As in SMT-LIB. A division by zero and a shift by the width or more give some value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn known(self) -> Option<bool> {
        (self.node() == 0).then_some(self.is_negated())
    }

    /// Whether it holds on some input, for all we know.
    pub fn may_hold(self) -> bool {
        self != Bit::FALSE
    }

    pub fn node(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Default for Bit {
    fn default() -> Self {
        Bit::FALSE
    }
}

impl From<bool> for Bit {
    fn from(holds: bool) -> Self {
        Bit(holds.into())
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0 ^ 1)
    }
}

impl Word {
    const INLINE: u32 = 1 << 31;

    /// The low bits of `value`, of which there are at most 64.
    #[inline]
    pub const fn small(value: u64, width: u32) -> Self {
        Word { header: width | Word::INLINE, payload: value & u64::MAX.unbounded_shr(64 - width) }
    }

    /// A number of 64 bits, as sizes and addresses are.
    #[inline]
    pub fn number(value: i64) -> Self {
        Word::small(value as u64, 64)
    }

    #[inline]
    pub fn width(self) -> u32 {
        self.header & !Word::INLINE
    }

    /// Its value, if it is a constant of at most 64 bits.
    #[inline]
    pub fn value(self) -> Option<u64> {
        (self.header & Word::INLINE != 0).then_some(self.payload)
    }

    pub fn node(self) -> Option<usize> {
        (self.header & Word::INLINE == 0).then_some(self.payload as usize)
    }
}

impl Default for Terms {
    fn default() -> Self {
        Terms { nodes: RefCell::new(IndexSet::from_iter([Node::False])), knows_float_identities: true }
    }
}

impl Terms {
    pub fn without_float_identities() -> Self {
        Terms { knows_float_identities: false, ..Terms::default() }
    }

    pub fn count(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn get(&self, node: usize) -> Node {
        self.nodes.borrow()[node].clone()
    }

    #[inline]
    fn behind(&self, word: Word) -> Option<Node> {
        word.node().map(|node| self.get(node))
    }

    #[inline(never)]
    fn bit(&self, node: Node) -> Bit {
        Bit((self.nodes.borrow_mut().insert_full(node).0 as u32) << 1)
    }

    #[inline(never)]
    fn word(&self, node: Node, width: u32) -> Word {
        Word { header: width, payload: self.nodes.borrow_mut().insert_full(node).0 as u64 }
    }

    /// `bits` must fit in `width`.
    #[inline]
    pub fn constant(&self, bits: &Bits, width: u32) -> Word {
        match bits.to_u64() {
            Some(value) if width <= 64 => Word::small(value, width),
            _ => self.word(Node::Wide(bits.clone(), width), width),
        }
    }

    #[inline]
    pub fn known(&self, word: Word) -> Option<Bits> {
        match word.value() {
            Some(value) => Some(value.into()),
            None if word.width() <= 64 => None,
            None => self
                .behind(word)
                .and_then(|node| if let Node::Wide(bits, _) = node { Some(bits) } else { None }),
        }
    }

    /// The value of the unknown function with this key.
    pub fn input(&self, key: u64, operands: &[Word], width: u32) -> Word {
        if width == 0 {
            return Word::small(0, 0);
        }
        self.word(
            Node::Input(key, width, operands.iter().copied().filter(|it| it.width() > 0).collect()),
            width,
        )
    }

    /// Whether it is a constant or an input, and not computed from others.
    pub fn is_leaf(&self, word: Word) -> bool {
        self.behind(word).is_none_or(|node| match node {
            Node::Input(_, _, operands) => operands.is_empty(),
            node => matches!(node, Node::Wide(..)),
        })
    }

    #[inline]
    pub fn and(&self, a: Bit, b: Bit) -> Bit {
        let (low, high) = (a.min(b), a.max(b));
        match low {
            Bit::FALSE => low,
            Bit::TRUE => high,
            _ if low == high => low,
            _ if low == !high => Bit::FALSE,
            _ => self.bit(Node::And(low, high)),
        }
    }

    #[inline]
    pub fn or(&self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&self, a: Bit, b: Bit) -> Bit {
        self.or(self.and(a, !b), self.and(!a, b))
    }

    pub fn all(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(Bit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Not::not))
    }

    #[inline]
    pub fn choose_bit(&self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if then == otherwise {
            then
        } else {
            self.or(self.and(condition, then), self.and(!condition, otherwise))
        }
    }
}

impl Node {
    /// The numbers of the nodes that it refers to.
    pub fn operands(&self) -> SmallVec<[usize; 3]> {
        let nodes = |words: &[Word]| words.iter().filter_map(|word| word.node()).collect::<SmallVec<_>>();
        match *self {
            Node::False | Node::Wide(..) => SmallVec::new(),
            Node::And(a, b) => SmallVec::from_slice(&[a.node(), b.node()]),
            Node::Test(_, a, b) | Node::Binary(_, a, b) | Node::Join(a, b) => nodes(&[a, b]),
            Node::Choice(condition, a, b) => nodes(&[a, b]).into_iter().chain([condition.node()]).collect(),
            Node::Slice(word, ..) | Node::SignExtend(word, _) => nodes(&[word]),
            Node::Input(_, _, ref words) | Node::Float(_, _, ref words) => nodes(words),
        }
    }
}
