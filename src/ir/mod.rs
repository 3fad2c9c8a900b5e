//! The plain-data IR at which the front ends, the verifier, the engine and the interpreter meet.
//!
//! It knows nothing of text or SPIR-V words. A front end keeps what it needs to write an op back in
//! tables of its own, indexed by [`OpId`] and [`Value`].

mod affine;
mod constant;
mod copy;
mod data_layout;
mod dominators;
mod lanewise;
mod op;
mod order;
mod recent;
mod role;
mod strides;
mod types;

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Deref, Index as IndexOp, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::recent::RecentOps;

pub use affine::{AffineKind, AffineMap, Atom, Division, Sum};
pub use constant::{Bits, Constant};
pub use data_layout::DataLayout;
#[cfg(feature = "spirv")]
pub use dominators::DominatorTree;
pub use lanewise::{Flags, Function, Lanewise, Signature};
pub use op::{Access, Combiner, Contraction, Effect, Index, Ints, Masked, Op, Position, Transfer};
pub use order::{Order, Site};
pub use recent::Share;
pub use role::Role;
pub use types::{Dim, FloatFormat, Memory, MemoryKind, Signedness, Type, TypeKind};

/// A module: arenas of ops, values, blocks and regions.
///
/// An op is part of the program while a block lists it. Removed ops stay in the arena, so handles and
/// the front ends' tables never shift.
#[derive(Clone, Debug)]
pub struct Ir {
    pub ops: Vec<Operation>,
    pub values: Vec<ValueData>,
    pub blocks: Vec<Block>,
    pub regions: Vec<Region>,
    /// The lower bound, upper bound and step of each input [`Role::AffineFor`] whose bounds are numbers.
    pub constant_bounds: FxHashMap<OpId, [i64; 3]>,
    recent: RecentOps,
}

/// The operands of an op.
pub type Operands = SmallVec<[Value; 4]>;

/// An op in its place. It fills one cache line.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Operation {
    pub operands: Operands,
    pub results: Results,
    pub block: BlockId,
    pub origin: Origin,
    /// It carries attributes or decorations that we do not model, so it is neither merged nor looked
    /// through. Its positions may fold in place, and it goes if it is dead.
    pub annotated: bool,
    /// The module cannot be written, or is not valid, without it. It stays even if it is dead, and its
    /// results keep their uses. A literal is still known to be one.
    pub kept: bool,
    /// Only [`Op::Opaque`] has one, and an [`Op::LoadElement`] that the engine has made.
    pub role: Role,
    /// It passes on other values than it was read with, in number or type, or has other results.
    pub is_reshaped: bool,
    /// Most ops are like an earlier one, and share this with it.
    pub op: Arc<Op>,
    /// Only [`Op::Opaque`] has regions.
    pub regions: Regions,
}

const _: () = assert!(size_of::<Operation>() == 64);

/// The regions of an op. Few ops have any, so the list takes one word.
#[derive(Clone, Debug, Default)]
pub struct Regions(Option<Box<SmallVec<[RegionId; 2]>>>);

impl Deref for Regions {
    type Target = [RegionId];

    fn deref(&self) -> &[RegionId] {
        self.0.as_deref().map_or(&[], |regions| regions)
    }
}

/// Where an op came from, which tells a front end how to write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The front end read or built it. Unless it [is reshaped](Operation::is_reshaped), only the values in its operand
    /// list can have changed since.
    Input,
    /// A copy of this `Input` op, with operands, results and regions of its own.
    CopyOf(OpId),
    /// New, in the place of this `Input` op, whose location it takes. If it is
    /// [`annotated`](Operation::annotated), it takes that op's attributes too.
    Replaces(OpId),
}

/// The results of an op, which are consecutive values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Results {
    first: u32,
    count: u32,
}

impl Results {
    pub fn len(self) -> usize {
        self.count as usize
    }

    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| Value::new(self.first as usize + index))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone {
        (self.first..self.first + self.count).map(|index| Value::new(index as usize))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    /// Known for every operand and result of a modelled op. Custom syntax can hide the others.
    pub ty: Option<Type>,
    pub def: Def,
    /// The input value whose name this one should take, if that name is free.
    pub named_after: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    Result(OpId),
    Argument(BlockId),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub region: RegionId,
    pub arguments: Vec<Value>,
    pub ops: Vec<OpId>,
    /// The blocks that its terminator can branch to.
    pub successors: SmallVec<[BlockId; 2]>,
    /// It has other arguments than it was read with.
    pub is_reshaped: bool,
}

#[derive(Clone, Debug)]
pub struct Region {
    /// `None` for [`Ir::TOP`].
    pub parent: Option<OpId>,
    /// The entry block comes first.
    pub blocks: Vec<BlockId>,
    pub traits: RegionTraits,
    /// What the ops around it declare. Values never cross from one layout to another, as modules are isolated.
    pub data_layout: DataLayout,
}

/// What is known of a region. The default assumes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionTraits {
    /// It may use values from above: its op is known to allow that, or it already has such a use.
    pub captures: bool,
    /// It runs at most once each time its op does, so work that moves into it is not repeated.
    pub runs_once: bool,
    /// It is the body of a loop, before which its pure ops may run instead.
    pub is_loop: bool,
    /// Definitions must come before their uses. Otherwise a single block may be a graph, with cycles.
    pub ordered: bool,
    /// Its ops stay as they are, at any depth. Their operands can still be replaced.
    pub frozen: bool,
}

impl Default for Ir {
    fn default() -> Self {
        let mut ir = Ir {
            ops: Vec::new(),
            values: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            constant_bounds: FxHashMap::default(),
            recent: RecentOps::default(),
        };
        let top = ir.add_region(None, RegionTraits::default());
        ir.add_block(top);
        ir
    }
}

impl Ir {
    /// The region that holds the top-level ops.
    pub const TOP: RegionId = RegionId::new(0);
    /// The only block of [`Ir::TOP`].
    pub const TOP_BLOCK: BlockId = BlockId::new(0);

    /// Adds an empty region as the last one of `parent`.
    pub fn add_region(&mut self, parent: Option<OpId>, traits: RegionTraits) -> RegionId {
        let region = RegionId::new(self.regions.len());
        let data_layout = parent.map_or(DataLayout::DEFAULT, |op| self.data_layout(self[op].block));
        self.regions.push(Region { parent, blocks: Vec::new(), traits, data_layout });
        if let Some(parent) = parent {
            self[parent].regions.0.get_or_insert_default().push(region);
        }
        region
    }

    /// Adds an empty block as the last one of `region`.
    pub fn add_block(&mut self, region: RegionId) -> BlockId {
        let block = BlockId::new(self.blocks.len());
        self.blocks.push(Block {
            region,
            arguments: Vec::new(),
            ops: Vec::new(),
            successors: SmallVec::new(),
            is_reshaped: false,
        });
        self[region].blocks.push(block);
        block
    }

    pub fn add_argument(&mut self, block: BlockId, ty: Option<Type>) -> Value {
        let value = Value::new(self.values.len());
        self.values.push(ValueData { ty, def: Def::Argument(block), named_after: None });
        self[block].arguments.push(value);
        value
    }

    /// Makes an op that belongs to `block`, without listing it there.
    pub fn make_op(
        &mut self,
        block: BlockId,
        op: impl Share,
        operands: Operands,
        result_types: impl IntoIterator<Item = Option<Type>>,
        origin: Origin,
    ) -> OpId {
        let id = OpId::new(self.ops.len());
        let results = self.make_results(id, result_types);
        let (op, regions) = (op.share(self), Regions::default());
        let (annotated, kept, role, is_reshaped) = Default::default();
        self.ops.push(Operation {
            op,
            operands,
            results,
            regions,
            block,
            origin,
            annotated,
            kept,
            role,
            is_reshaped,
        });
        id
    }

    /// Makes values that `op` defines, without giving them to it.
    #[inline]
    pub fn make_results(&mut self, op: OpId, types: impl IntoIterator<Item = Option<Type>>) -> Results {
        let (first, def) = (self.values.len() as u32, Def::Result(op));
        self.values.extend(types.into_iter().map(|ty| ValueData { ty, def, named_after: None }));
        Results { first, count: self.values.len() as u32 - first }
    }

    /// Adds an [`Origin::Input`] op at the end of `block`.
    pub fn append(
        &mut self,
        block: BlockId,
        op: impl Share,
        operands: Operands,
        result_types: impl IntoIterator<Item = Option<Type>>,
    ) -> OpId {
        let id = self.make_op(block, op, operands, result_types, Origin::Input);
        self[block].ops.push(id);
        id
    }

    /// The op whose result `value` is.
    pub fn definer(&self, value: Value) -> Option<&Operation> {
        match self[value].def {
            Def::Result(op) => Some(&self[op]),
            Def::Argument(_) => None,
        }
    }

    /// The block that defines `value`.
    pub fn home(&self, value: Value) -> BlockId {
        match self[value].def {
            Def::Result(op) => self[op].block,
            Def::Argument(block) => block,
        }
    }

    /// The layout that the ops of `block` run under.
    pub fn data_layout(&self, block: BlockId) -> DataLayout {
        self[self[block].region].data_layout
    }

    /// The `Input` op that `op` is, copies or replaces.
    pub fn input_op(&self, op: OpId) -> OpId {
        match self[op].origin {
            Origin::Input => op,
            Origin::CopyOf(input) | Origin::Replaces(input) => input,
        }
    }

    /// The op whose region holds `op`.
    pub fn holder(&self, op: OpId) -> Option<OpId> {
        self[self[self[op].block].region].parent
    }

    /// What `op` does itself, apart from the ops that it holds.
    #[inline]
    pub fn effect(&self, op: OpId) -> Effect {
        match self[op].role {
            Role::Unknown => self[op].op.effect(self[op].operands.iter().filter_map(|&value| self[value].ty)),
            Role::Store | Role::Free => Effect::Writes,
            Role::Load | Role::Read => Effect::Reads,
            _ => Effect::Pure,
        }
    }

    /// Whether memory may be another after `op` than before.
    #[inline]
    pub fn ends_epoch(&self, op: OpId) -> bool {
        self[op].role.is_structured() || self.effect(op) == Effect::Writes
    }

    /// The operands of a loop, branch or terminator that it does not pass on. They come first.
    pub fn own_operands(&self, op: OpId) -> &[Value] {
        let Operation { operands, role, block, regions, .. } = &self[op];
        let arguments = |block: &BlockId| self[*block].arguments.len();
        let passed = match role {
            Role::For { .. } | Role::AffineFor => {
                let body = regions.first().and_then(|&region| self[region].blocks.first());
                body.map_or(0, arguments).saturating_sub(1)
            }
            Role::While | Role::Yield => operands.len(),
            Role::Condition => operands.len().saturating_sub(1),
            Role::Branch | Role::BranchIf => self[*block].successors.iter().map(arguments).sum(),
            _ => 0,
        };
        &operands[..operands.len().saturating_sub(passed)]
    }

    /// The types of some values, if all are known.
    pub fn types(&self, values: impl IntoIterator<Item = Value>) -> Option<SmallVec<[Type; 4]>> {
        values.into_iter().map(|value| self[value].ty).collect()
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident => $arena:ident: $data:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            pub(crate) const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            pub(crate) fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }

        impl IndexOp<$name> for Ir {
            type Output = $data;

            fn index(&self, handle: $name) -> &$data {
                &self.$arena[handle.index()]
            }
        }

        impl IndexMut<$name> for Ir {
            fn index_mut(&mut self, handle: $name) -> &mut $data {
                &mut self.$arena[handle.index()]
            }
        }
    };
}

handle!(
    /// An op of one module.
    OpId => ops: Operation
);
handle!(
    /// A block of one module.
    BlockId => blocks: Block
);
handle!(RegionId => regions: Region);
handle!(
    /// An SSA value of one module: a result of an op or an argument of a block.
    Value => values: ValueData
);
