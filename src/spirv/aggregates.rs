//! Looks through structs and arrays: an extract takes its part from where that was put in.
//!
//! Their parts have different types, so they are no vectors to the engine, and this works on words.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op as Opcode;

use super::edit::{Edit, Inherits};
use super::globals::Globals;
use super::module::{Id, Instruction, emit};
use super::program::Program;
use crate::ir::Op;

/// An extract is followed back through at most this many instructions in one pass.
const MAX_STEPS: usize = 256;

type Path = SmallVec<[u32; 4]>;

/// The module with shorter ways to the parts of its aggregates, and without the moves of those that are dead.
pub fn forward(program: &Program) -> Option<Vec<u32>> {
    let Program { module, flow, .. } = program;
    let is_open = |at: usize| {
        is_aggregate_move(program, &module[at])
            && flow.block_of(at).is_some_and(|block| flow[block].is_reachable())
            && !program.is_pinned(at)
    };
    let moves: Vec<usize> = (0..module.instructions.len()).filter(|&at| is_open(at)).collect();
    moves.first()?;
    let mut uses = program.count_uses();
    let mut extracted = FxHashMap::<Id, u32>::default();
    for extract in moves.iter().map(|&at| &module[at]).filter(|it| it.is(Opcode::CompositeExtract)) {
        let is_alike = program.class(extract.words[2]) == program.class(extract.words[3]);
        *extracted.entry(extract.words[3]).or_default() += u32::from(is_alike);
    }
    let mut edit = Edit::new(module);
    // Users come first, so that a whole chain can die.
    for &at in moves.iter().rev() {
        if uses[at] == 0 {
            edit.remove(at);
            module.uses(&module[at]).for_each(|(_, id)| uses[program.definer(id)] -= 1);
        }
    }
    if moves.iter().any(|&at| uses[at] == 0) {
        return edit.finish();
    }
    let mut globals = Globals::new(program);
    let finder = Finder { program, uses, extracted };
    for &at in moves.iter().filter(|&&at| module[at].is(Opcode::CompositeExtract)) {
        let &[_, ty, result, whole, ref path @ ..] = module[at].words else { continue };
        let Some(Part { mut base, path, lanes }) = finder.find(whole, path.into(), &module[at]) else {
            continue;
        };
        edit.remove(at);
        edit.reclaim(result);
        let is_undefined = module.definition(base).is_some_and(|it| it.is(Opcode::Undef));
        match program.types.get(ty).filter(|_| is_undefined && !path.is_empty()) {
            Some(part) => base = globals.literal(&mut edit, &Op::Poison, part),
            None if !path.is_empty() => {
                emit(edit.before(at), Opcode::CompositeExtract, [ty, result, base].into_iter().chain(path));
                continue;
            }
            None => {}
        }
        if lanes.is_empty() {
            emit(edit.before(at), Opcode::CopyObject, [ty, result, base]);
        }
        for (number, (lane, position)) in lanes.into_iter().enumerate().rev() {
            let next = if number == 0 { result } else { edit.heir(result, Inherits::Decorations) };
            emit(
                edit.before(at),
                Opcode::CompositeInsert,
                [ty, next, lane, base].into_iter().chain(position),
            );
            base = next;
        }
    }
    edit.finish()
}

pub fn is_aggregate(ty: &Instruction) -> bool {
    ty.is(Opcode::TypeStruct) || ty.is(Opcode::TypeArray)
}

fn is_aggregate_move(program: &Program, instruction: &Instruction) -> bool {
    let place = match instruction.opcode {
        Some(Opcode::CompositeExtract) => 3,
        Some(Opcode::CompositeInsert | Opcode::CompositeConstruct) => 2,
        _ => return false,
    };
    program.module.type_of(instruction.words[place]).is_some_and(is_aggregate)
}

/// What `path` leads to in `base`, with some `lanes` inserted at their positions, the last first.
struct Part {
    base: Id,
    path: Path,
    lanes: Vec<(Id, Path)>,
}

struct Finder<'m> {
    program: &'m Program<'m>,
    /// By instruction.
    uses: Vec<u32>,
    /// How many of the uses of an aggregate are extracts with its decorations.
    extracted: FxHashMap<Id, u32>,
}

impl Finder<'_> {
    /// A shorter way to the part that `extract` takes, if there is one.
    fn find(&self, whole: Id, path: Path, extract: &Instruction) -> Option<Part> {
        let (program, module) = (self.program, &self.program.module);
        let ty = module.definition(extract.words[1])?;
        let is_numeric =
            program.types.get(extract.words[1]).is_some_and(|ty| !program.types.is_storage_only(ty));
        // Not every value may be copied, nor every pointer be taken from anywhere.
        if !is_numeric && !is_aggregate(ty) {
            return None;
        }
        let mut part = Part { base: whole, path, lanes: Vec::new() };
        // The last part that needs no insert, and whether all instructions so far die with the extract.
        let (mut plain, mut all_die) = ((part.base, part.path.clone()), true);
        for _ in 0..MAX_STEPS {
            let (at, Some((&first, rest))) = (program.definer(part.base), part.path.split_first()) else {
                break;
            };
            let (words, is_alike) =
                (module[at].words, program.class(part.base) == program.class(extract.words[2]));
            if !is_alike || !module.type_of(part.base).is_some_and(is_aggregate) {
                break;
            }
            all_die &= self.uses[at] == 1 && !program.is_pinned(at);
            (part.base, part.path) = match module[at].opcode {
                Some(Opcode::CompositeConstruct | Opcode::ConstantComposite) => {
                    (*words.get(3 + first as usize)?, rest.into())
                }
                Some(Opcode::CompositeExtract) if self.extracted.get(&part.base) == Some(&self.uses[at]) => {
                    (words[3], [&words[4..], &part.path[..]].concat().into())
                }
                Some(Opcode::CompositeInsert) => match part.path.strip_prefix(&words[5..]) {
                    Some(rest) => (words[3], rest.into()),
                    None if !words[5..].starts_with(&part.path) => (words[4], part.path),
                    None if is_numeric && all_die => {
                        part.lanes.push((words[3], words[5 + part.path.len()..].into()));
                        (words[4], part.path)
                    }
                    None => break,
                },
                _ => break,
            };
            if part.lanes.is_empty() {
                plain = (part.base, part.path.clone());
            }
        }
        let is_undefined = is_numeric && module.definition(part.base).is_some_and(|it| it.is(Opcode::Undef));
        if !(part.path.is_empty() || is_undefined) {
            part = Part { base: plain.0, path: plain.1, lanes: Vec::new() };
        }
        // The verifier does not check the types of aggregates.
        let fits = !part.path.is_empty() || module.definition(part.base)?.result_type == extract.result_type;
        (fits && (part.base != whole || is_undefined)).then_some(part)
    }
}
