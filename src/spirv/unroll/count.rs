//! Runs the integer instructions of a loop to learn when it ends, and what they give in each iteration.

use rustc_hash::FxHashMap;
use spirv::Op as Opcode;

use super::Hindrance;
use super::integers::{Integer, evaluate};
use super::shape::{Loop, loop_merge, merge_block};
use crate::ir::{Constant, Op, Type, TypeKind};
use crate::spirv::module::{Id, Instruction};
use crate::spirv::program::Program;

pub struct Count {
    /// The branch that ends the loop.
    pub test: Test,
    /// One entry each time that the header runs. The last one leaves at the test.
    pub iterations: Vec<Known>,
}

/// The results of a loop's instructions that are constants in one iteration.
pub type Known = FxHashMap<Id, u64>;

/// A conditional branch that every iteration passes, and that can leave the loop.
#[derive(Clone, Copy)]
pub struct Test {
    pub block: usize,
    pub stay: usize,
    /// The merge block, or a block that only leads there.
    pub leave: usize,
    condition: Id,
    leaves_if: bool,
}

/// Counts a loop that is worth unrolling, if its header runs at most `limit` times.
pub fn count(program: &Program, shape: &Loop, limit: usize) -> Result<Count, Hindrance> {
    let body = || shape.instructions(program).map(|at| &program.module[at]);
    let indices: Vec<Id> = body().filter_map(|instruction| vector_index(program, instruction)).collect();
    if indices.is_empty() && !shape.is_marked_unroll {
        return Err(Hindrance::NoGain);
    }
    let mut tests: Vec<Test> =
        shape.spine.iter().filter_map(|&block| test_at(program, shape, block)).collect();
    let mut iterations = Vec::<Known>::new();
    while !tests.is_empty() && iterations.len() < limit {
        let mut known = header_phis(program, shape, iterations.last());
        for instruction in body() {
            if let Some((result, bits)) = run(program, instruction, &known) {
                known.insert(result, bits);
            }
        }
        let condition = |test: &Test| Some(value(program, &known, test.condition)?.bits != 0);
        tests.retain(|test| condition(test).is_some());
        let ending = tests.iter().find(|test| condition(test) == Some(test.leaves_if)).copied();
        iterations.push(known);
        if let Some(test) = ending {
            // Any phi with a constant start is known in the first iteration, so later ones tell the counters.
            let later = &iterations[usize::from(iterations.len() > 1)..];
            let indexes = later.iter().any(|known| indices.iter().any(|index| known.contains_key(index)));
            return (shape.is_marked_unroll || indexes)
                .then_some(Count { test, iterations })
                .ok_or(Hindrance::NoGain);
        }
    }
    Err(if tests.is_empty() { Hindrance::UnknownTrips } else { Hindrance::Trips })
}

fn test_at(program: &Program, shape: &Loop, block: usize) -> Option<Test> {
    let Program { module, flow, .. } = program;
    let branch = &module[flow[block].terminator()];
    let (Some(Opcode::BranchConditional), &[_, condition, yes, no, ..]) = (branch.opcode, branch.words)
    else {
        return None;
    };
    let only_leaves = |next: usize| {
        let next = &flow[next];
        next.predecessors[..] == [block] && next.successors[..] == [shape.merge] && next.merge.is_none()
    };
    let leaves = |next| next == shape.merge || only_leaves(next);
    let (yes, no) = (program.block(yes), program.block(no));
    let (leave, stay) = if leaves(yes) { (yes, no) } else { (no, yes) };
    let is_plain = block == shape.header
        || loop_merge(program, block).is_none()
            && merge_block(program, block).is_none_or(|merge| merge == stay);
    let test = Test { block, stay, leave, condition, leaves_if: leave == yes };
    (leaves(leave) && !leaves(stay) && is_plain && flow.dominates(block, shape.latch)).then_some(test)
}

fn header_phis(program: &Program, shape: &Loop, previous: Option<&Known>) -> Known {
    let latch = program.flow[shape.latch].label;
    let start = Known::default();
    let phis =
        program.flow[shape.header].body().map(|at| &program.module[at]).filter(|it| it.is(Opcode::Phi));
    let known = phis.filter_map(|phi| {
        let inputs = phi.phi_inputs().iter().filter(|input| (input[1] == latch) == previous.is_some());
        let mut values = inputs.map(|input| value(program, previous.unwrap_or(&start), input[0]));
        let first = values.next()??;
        values.all(|other| other == Some(first)).then_some((phi.words[2], first.bits))
    });
    known.collect()
}

fn run(program: &Program, instruction: &Instruction, known: &Known) -> Option<(Id, u64)> {
    // A known result becomes a constant, which a storage-only type cannot have.
    let ty = program.types.get(instruction.result_type?).filter(|&ty| !program.types.is_storage_only(ty))?;
    let width = width(ty)?;
    let operand = |at: usize| value(program, known, *instruction.words.get(3 + at)?);
    Some((instruction.result?, evaluate(instruction.opcode?, operand, width)?))
}

fn value(program: &Program, known: &Known, id: Id) -> Option<Integer> {
    let width = width(program.types.of(&program.module, id)?)?;
    let constant = || match program.literal(id)? {
        (Op::Constant(Constant::Splat(bits)), _) => bits.to_u64(),
        _ => None,
    };
    Some(Integer { bits: known.get(&id).copied().or_else(constant)?, width })
}

/// The width of an integer or Boolean scalar.
fn width(ty: Type) -> Option<u32> {
    if let TypeKind::Int(width, _) = *ty.kind() { Some(width) } else { None }
}

/// The id with which an instruction picks a component of a vector.
fn vector_index(program: &Program, instruction: &Instruction) -> Option<Id> {
    let module = &program.module;
    let (&last, outer) = match instruction.opcode? {
        Opcode::VectorExtractDynamic | Opcode::VectorInsertDynamic => {
            return instruction.words.last().copied();
        }
        Opcode::AccessChain | Opcode::InBoundsAccessChain => instruction.words[4..].split_last()?,
        _ => return None,
    };
    let pointer = module.type_of(instruction.words[3]).filter(|ty| ty.is(Opcode::TypePointer))?;
    let mut ty = module.definition(pointer.words[3])?;
    for &index in outer {
        let member =
            if ty.is(Opcode::TypeStruct) { value(program, &Known::default(), index)?.bits } else { 0 };
        ty = module.definition(*ty.words.get(2..)?.get(usize::try_from(member).ok()?)?)?;
    }
    ty.is(Opcode::TypeVector).then_some(last)
}
