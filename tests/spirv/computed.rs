//! An operand stays computed if, and only if, `spirv-val` would refuse its constant.

use spirv::Op;

use crate::support::Outcome;
use crate::support::assemble::assemble;

/// The start of a module, which declares `%int`, and the globals that follow that.
type Prelude = [&'static str; 2];

const SHADER: Prelude = [
    "OpCapability Shader
     OpCapability Linkage
     OpCapability VariablePointers
     OpMemoryModel Logical GLSL450
     OpDecorate %group Block
     %group = OpDecorationGroup
     OpGroupDecorate %group %block
     OpMemberDecorate %block 0 Offset 0
     OpDecorate %block_ptr ArrayStride 4
     OpDecorate %member_ptr ArrayStride 4
     %int = OpTypeInt 32 1",
    "%block = OpTypeStruct %int
     %block_ptr = OpTypePointer StorageBuffer %block
     %member_ptr = OpTypePointer StorageBuffer %int
     %buffer = OpVariable %block_ptr StorageBuffer
     %int_ptr = OpTypePointer Private %int
     %pair_ptr = OpTypePointer Private %pair
     %private = OpVariable %pair_ptr Private",
];
const UNTYPED: Prelude = [
    "OpCapability Shader
     OpCapability Linkage
     OpCapability VariablePointers
     OpCapability UntypedPointersKHR
     OpExtension \"SPV_KHR_untyped_pointers\"
     OpMemoryModel Logical GLSL450
     OpDecorate %block Block
     OpMemberDecorate %block 0 Offset 0
     OpDecorate %ptr ArrayStride 8
     %int = OpTypeInt 32 1",
    "%block = OpTypeStruct %pair
     %ptr = OpTypeUntypedPointerKHR StorageBuffer
     %buffer = OpUntypedVariableKHR %ptr StorageBuffer %block",
];
const KERNEL: Prelude = [
    "OpCapability Kernel
     OpCapability Addresses
     OpCapability Linkage
     OpCapability GroupNonUniform
     OpMemoryModel Physical32 OpenCL
     %int = OpTypeInt 32 0",
    "%ptr = OpTypePointer CrossWorkgroup %int
     %p = OpVariable %ptr CrossWorkgroup",
];
const MESH: Prelude = [
    "OpCapability MeshShadingEXT
     OpExtension \"SPV_EXT_mesh_shader\"
     OpMemoryModel Logical GLSL450
     OpEntryPoint MeshEXT %main \"main\"
     OpExecutionMode %main LocalSize 1 1 1
     OpExecutionMode %main OutputVertices 3
     OpExecutionMode %main OutputPrimitivesEXT 2
     OpExecutionMode %main OutputPoints
     %int = OpTypeInt 32 0",
    "",
];

/// Makes `%n` the constant `%c` in each way that lanefold can, and checks whether `user` still computes it.
#[track_caller]
fn check([start, globals]: Prelude, user: &str, refused: &[i32], accepted: &[i32]) {
    let looped = |inside: &str, after: &str| {
        format!(
            "OpBranch %header
             %header = OpLabel
             %k = OpPhi %int %zero %entry %next %header
             %n = OpIAdd %int %k %c
             {inside}
             %next = OpIAdd %int %k %one
             %more = OpULessThan %bool %next %one
             OpLoopMerge %exit %header Unroll
             OpBranchConditional %more %header %exit
             %exit = OpLabel
             {after}"
        )
    };
    let bodies = [
        format!("%v = OpCompositeConstruct %pair %c %zero\n%n = OpCompositeExtract %int %v 0\n{user}"),
        format!("%m = OpCopyObject %int %c\n%n = OpCopyObject %int %m\n{user}"),
        looped(user, ""),
        looped("", user),
    ];
    for (value, body) in
        refused.iter().chain(accepted).flat_map(|value| bodies.iter().map(move |it| (value, it)))
    {
        let mut module = assemble(&format!(
            "{start}
             %void = OpTypeVoid
             %fn = OpTypeFunction %void
             %bool = OpTypeBool
             %pair = OpTypeVector %int 2
             %zero = OpConstant %int 0
             %one = OpConstant %int 1
             %c = OpConstant %int {value}
             {globals}
             %main = OpFunction %void None %fn
             %entry = OpLabel
             {body}
             OpReturn
             OpFunctionEnd"
        ));
        // Mesh shaders need version 1.4.
        module.words[1] = 0x0001_0400;
        let outcome = Outcome::new(module, true);
        let counts =
            [Op::CopyObject, Op::CompositeExtract, Op::LoopMerge].map(|opcode| outcome.count(opcode));
        assert_eq!(counts, [usize::from(refused.contains(value)), 0, 0], "{value} in {body}");
    }
}

#[test]
fn a_logical_index_is_not_negative() {
    check(SHADER, "%r = OpAccessChain %int_ptr %private %n", &[-1, i32::MIN], &[0, 7]);
    check(SHADER, "%r = OpInBoundsAccessChain %int_ptr %private %n", &[-1], &[1]);
    check(UNTYPED, "%r = OpUntypedAccessChainKHR %ptr %block %buffer %zero %n", &[-1], &[1]);
    check(UNTYPED, "%r = OpUntypedPtrAccessChainKHR %ptr %pair %buffer %zero %n", &[-1], &[1]);
}

#[test]
fn a_pointer_to_a_block_does_not_step() {
    check(SHADER, "%r = OpPtrAccessChain %member_ptr %buffer %n %zero", &[1, -1], &[0]);
    check(UNTYPED, "%r = OpUntypedPtrAccessChainKHR %ptr %block %buffer %n", &[1], &[0]);
    let member = "%q = OpAccessChain %member_ptr %buffer %zero\n%r = OpPtrAccessChain %member_ptr %q %n";
    check(SHADER, member, &[], &[-1, 1]);
}

#[test]
fn a_copy_has_a_size_that_the_module_can_address() {
    check(KERNEL, "OpCopyMemorySized %p %p %n", &[0], &[1, -1]);
    check(UNTYPED, "OpCopyMemorySized %buffer %buffer %n", &[0, -4, 1, 6], &[8]);
}

#[test]
fn a_mesh_is_no_larger_than_declared() {
    check(MESH, "OpSetMeshOutputsEXT %n %one", &[4], &[3]);
    check(MESH, "OpSetMeshOutputsEXT %one %n", &[3, -1], &[2]);
}

#[test]
fn a_scope_suits_its_instruction() {
    check(KERNEL, "OpMemoryBarrier %n %zero", &[5, 7], &[0, 1, 2, 3, 4]);
    check(KERNEL, "OpControlBarrier %n %one %zero", &[99], &[2]);
    check(KERNEL, "%r = OpGroupNonUniformElect %bool %n", &[1, 2], &[3]);
}

#[test]
fn memory_semantics_suit_their_instruction() {
    check(KERNEL, "OpMemoryBarrier %one %n", &[0x6, 0x42, 0x1002, 0x2004, 0x8000], &[0, 0x108, 0x210]);
    check(KERNEL, "%r = OpAtomicLoad %int %p %one %n", &[0x4, 0x8], &[0x2]);
    check(KERNEL, "OpAtomicStore %p %one %n %one", &[0x2, 0x8], &[0x4]);
    check(KERNEL, "%r = OpAtomicCompareExchange %int %p %one %zero %n %one %one", &[0x2, 0x4], &[0]);
}

#[test]
fn other_users_of_a_refused_constant_get_the_constant() {
    check(SHADER, "%r = OpAccessChain %int_ptr %private %n\nOpStore %r %n", &[-1], &[1]);
    let outcome = crate::support::fold(
        "%n = OpCopyObject %int %i-1\n%r = OpAccessChain %int_ptr %ivec2_var %n\nOpStore %r %n",
    );
    assert_eq!(outcome.lines("OpStore"), ["OpStore %r %i-1"]);
}
