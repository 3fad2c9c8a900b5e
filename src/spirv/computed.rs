//! The operands that must stay computed: `spirv-val` takes any value there, but only some constants.
//!
//! Such a constant is put behind an `OpCopyObject`. An operand that must be a constant needs no rule, as no
//! valid input computes it. Nor does one of an instruction that our grammar lacks, which never changes.

use rspirv::grammar::OperandKind;
use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, MemorySemantics, Op, Scope, StorageClass,
};

use super::module::{Id, Module};
use super::program::Program;

/// What a module declares that bears on its constant operands.
pub struct Bounds {
    is_logical: bool,
    /// What the size of a copy must be a multiple of.
    copy_unit: i128,
    /// The least `OutputVertices` and `OutputPrimitivesEXT` of any entry point.
    mesh_outputs: [Option<u32>; 2],
    /// It has many more rules on scopes and semantics, and hardly a module that may compute them.
    has_vulkan_memory_model: bool,
}

impl Bounds {
    pub fn new(module: &Module) -> Self {
        let globals = || module.instructions.iter().take_while(|it| !it.is(Op::Function));
        let logical =
            [AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64].map(|it| it as u32);
        let least = |mode: ExecutionMode| {
            let modes = globals().filter(|it| it.is(Op::ExecutionMode) && it.words[2] == mode as u32);
            modes.filter_map(|it| it.words.get(3).copied()).min()
        };
        Bounds {
            is_logical: globals()
                .find(|it| it.is(Op::MemoryModel))
                .is_some_and(|it| logical.contains(&it.words[1])),
            copy_unit: match module.is_shader() && !module.declares(Capability::Int8) {
                false => 1,
                true if module.declares(Capability::Int16) => 2,
                true => 4,
            },
            mesh_outputs: [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT].map(least),
            has_vulkan_memory_model: module.declares(Capability::VulkanMemoryModel),
        }
    }
}

/// Whether the operand at the module's word `offset` may not be the integer constant `value`.
pub fn refuses(program: &Program, offset: usize, value: i128) -> bool {
    let user = program.module.holder(offset);
    let (bounds, place) = (&program.bounds, offset - user.offset);
    let Some(opcode) = user.opcode else { return false };
    let word = u32::try_from(value).ok().filter(|_| !bounds.has_vulkan_memory_model);
    match (opcode, program.module.kind_of_use(offset)) {
        (_, OperandKind::IdScope) => {
            !word.and_then(Scope::from_u32).is_some_and(|it| takes_scope(opcode, it))
        }
        (_, OperandKind::IdMemorySemantics) => {
            !word.and_then(MemorySemantics::from_bits).is_some_and(|it| takes_semantics(opcode, place, it))
        }
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, _) if place == 4 => {
            let pointer = program.module.type_of(user.words[3]).filter(|ty| ty.is(Op::TypePointer));
            value != 0 && pointer.is_some_and(|pointer| is_block(program, pointer.words[3]))
        }
        (Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR, _) if place == 5 => {
            value != 0 && is_block(program, user.words[3])
        }
        (Op::CopyMemorySized, _) => value <= 0 || value % bounds.copy_unit != 0,
        (Op::SetMeshOutputsEXT, _) => value > bounds.mesh_outputs[place - 1].unwrap_or(0).into(),
        _ if is_access_chain(opcode) && value < 0 && bounds.is_logical => {
            let class = program.module.definition(user.words[1]).and_then(|pointer| pointer.words.get(2));
            class != Some(&(StorageClass::PhysicalStorageBuffer as u32))
        }
        _ => false,
    }
}

fn is_access_chain(opcode: Op) -> bool {
    use Op::*;
    matches!(opcode, AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain)
        || matches!(opcode, UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR)
        || matches!(opcode, UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR)
}

fn is_block(program: &Program, ty: Id) -> bool {
    [Decoration::Block, Decoration::BufferBlock].into_iter().any(|it| program.decorations.has(ty, it))
}

fn takes_scope(opcode: Op, scope: Scope) -> bool {
    let is_non_uniform = || format!("{opcode:?}").starts_with("GroupNonUniform");
    match scope {
        Scope::Subgroup => true,
        Scope::Workgroup if opcode == Op::GroupNonUniformRotateKHR => true,
        Scope::Workgroup | Scope::Device => !is_non_uniform(),
        Scope::CrossDevice | Scope::Invocation => !is_non_uniform() && opcode != Op::ReadClockKHR,
        Scope::QueueFamily | Scope::ShaderCallKHR => false,
    }
}

/// Only a kernel can compute them, so the bits of shaders are refused.
fn takes_semantics(opcode: Op, place: usize, semantics: MemorySemantics) -> bool {
    use MemorySemantics as Bit;
    let memories =
        Bit::SUBGROUP_MEMORY | Bit::WORKGROUP_MEMORY | Bit::CROSS_WORKGROUP_MEMORY | Bit::IMAGE_MEMORY;
    let orders: &[Bit] = match opcode {
        Op::AtomicLoad => &[Bit::ACQUIRE, Bit::SEQUENTIALLY_CONSISTENT],
        Op::AtomicStore | Op::AtomicFlagClear => &[Bit::RELEASE, Bit::SEQUENTIALLY_CONSISTENT],
        // The order for unequal values may not be stronger than the other, which may be computed.
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak if place == 6 => &[],
        _ => &[Bit::ACQUIRE, Bit::RELEASE, Bit::ACQUIRE_RELEASE, Bit::SEQUENTIALLY_CONSISTENT],
    };
    let order = semantics - memories;
    order.is_empty() || orders.contains(&order)
}
