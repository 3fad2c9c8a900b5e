//! Where control passes values on. Loops, branches, block arguments and phis all come down to this.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::editor::Editor;
use crate::ir::{BlockId, Ir, OpId, Operands, Order, RegionId, Role, Type, Value};

/// A branch of more edges passes nothing through a junction, which keeps finding an edge's operands quick.
const MAX_EDGES: usize = 64;

/// Some *slots* side by side. Each source puts a value in each slot, and the arguments and results take them out.
#[derive(Clone)]
pub struct Junction {
    pub sources: SmallVec<[Source; 2]>,
    /// The block whose last arguments the slots are.
    pub arguments: Option<BlockId>,
    /// The op whose results they are, unless those have no names.
    pub results: Option<OpId>,
    /// The loop or branch to which changes are put down.
    pub owner: OpId,
    /// By slot.
    pub types: SmallVec<[Type; 2]>,
}

/// The last operands of an op, or those for one successor of a branch.
#[derive(Clone, Copy)]
pub struct Source {
    pub op: OpId,
    edge: usize,
}

/// A slot of a junction that is reshaped.
pub enum Slot {
    Kept(usize),
    /// With its value from each source, and the old slot that it is named after.
    New {
        ty: Type,
        values: SmallVec<[Value; 2]>,
        like: usize,
    },
}

pub struct Junctions {
    /// Inner ones come after those around them.
    pub all: Vec<Junction>,
    /// By value: the junction and the slot from which it comes.
    slots: Vec<Option<(u32, u32)>>,
    /// By op.
    standings: Vec<Standing>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Plain,
    /// It must stay, and its operands must stay what they are.
    Fixed,
    /// A loop, a choice or one of their terminators, all of whose values pass through junctions.
    Understood,
}

impl Junction {
    pub fn width(&self) -> usize {
        self.types.len()
    }

    fn operand_range(&self, ir: &Ir, Source { op, edge }: Source) -> Range<usize> {
        let later = if ir[op].role.is_branch() { &ir[ir[op].block].successors[edge + 1..] } else { &[] };
        let end = ir[op].operands.len() - later.iter().map(|&next| ir[next].arguments.len()).sum::<usize>();
        end - self.width()..end
    }

    /// What `source` puts in each slot.
    pub fn values<'i>(&self, ir: &'i Ir, source: Source) -> &'i [Value] {
        &ir[source.op].operands[self.operand_range(ir, source)]
    }

    /// What each source puts in `slot`.
    pub fn inputs(&self, ir: &Ir, slot: usize) -> impl Iterator<Item = Value> {
        self.sources.iter().map(move |&source| self.values(ir, source)[slot])
    }

    pub fn argument(&self, ir: &Ir, slot: usize) -> Option<Value> {
        let arguments = &ir[self.arguments?].arguments;
        Some(arguments[arguments.len() - self.width() + slot])
    }

    pub fn result(&self, ir: &Ir, slot: usize) -> Option<Value> {
        ir[self.results?].results.get(slot)
    }

    /// The values that come out of `slot`.
    pub fn outputs(&self, ir: &Ir, slot: usize) -> impl Iterator<Item = Value> + use<> {
        self.argument(ir, slot).into_iter().chain(self.result(ir, slot))
    }

    /// Gives it these `slots`, and returns what it then is. The outputs of the others must lose their users.
    pub fn reshape(&self, editor: &mut Editor, slots: &[Slot]) -> Junction {
        let ty = |slot: &Slot| match *slot {
            Slot::Kept(slot) => self.types[slot],
            Slot::New { ty, .. } => ty,
        };
        let reshaped = Junction { types: slots.iter().map(ty).collect(), ..self.clone() };
        // A branch may come here by two edges, and the later one must not shift the other's operands.
        let ranges: Vec<_> =
            self.sources.iter().map(|&source| self.operand_range(editor.ir, source)).collect();
        for (number, (source, range)) in self.sources.iter().zip(ranges).enumerate().rev() {
            editor.changed(source.op);
            let op = &mut editor.ir[source.op];
            let value = |slot: &Slot| match slot {
                Slot::Kept(slot) => op.operands[range.start + slot],
                Slot::New { values, .. } => values[number],
            };
            let values: Operands = slots.iter().map(value).collect();
            op.operands.drain(range.clone());
            op.operands.insert_from_slice(range.start, &values);
            op.is_reshaped = true;
        }
        if let Some(block) = self.arguments {
            let first = editor.ir[block].arguments.len() - self.width();
            let old = editor.ir[block].arguments.split_off(first);
            editor.ir[block].is_reshaped = true;
            for slot in slots {
                match *slot {
                    Slot::Kept(slot) => editor.ir[block].arguments.push(old[slot]),
                    Slot::New { ty, like, .. } => {
                        let argument = editor.ir.add_argument(block, Some(ty));
                        editor.ir[argument].named_after = Some(old[like]);
                    }
                }
            }
        }
        if let Some(op) = self.results {
            let new = editor.ir.make_results(op, reshaped.types.iter().copied().map(Some));
            let old = std::mem::replace(&mut editor.ir[op].results, new);
            editor.ir[op].is_reshaped = true;
            for (slot, new) in slots.iter().zip(new.iter()) {
                let (&Slot::Kept(like) | &Slot::New { like, .. }) = slot;
                editor.ir[new].named_after = old.get(like);
                if let (Slot::Kept(_), Some(old)) = (slot, old.get(like)) {
                    editor.replace(old, new);
                }
            }
        }
        reshaped
    }
}

impl Junctions {
    /// Also gives each value of a slot the type that any of them has.
    pub fn new(ir: &mut Ir, order: &Order) -> Self {
        let mut found = Junctions {
            all: Vec::new(),
            slots: vec![None; ir.values.len()],
            standings: vec![Standing::Plain; ir.ops.len()],
        };
        let (mut is_pinned, mut holders) = (vec![false; ir.values.len()], Vec::new());
        for &id in &order.ops {
            let (op, site) = (&ir[id], order.site(id));
            let is_in_order = |&value: &Value| order.dominates(order.definition(ir, value), site);
            if op.kept || order.is_frozen(op.block) || !op.operands.iter().all(is_in_order) {
                found.standings[id.index()] = Standing::Fixed;
                op.operands.iter().for_each(|value| is_pinned[value.index()] = true);
            } else if !op.regions.is_empty() {
                holders.push(id);
            }
        }
        let is_open = |found: &Self, ir: &Ir, junction: &Junction| {
            let mut outputs = (0..junction.width()).flat_map(|slot| junction.outputs(ir, slot));
            junction.sources.iter().all(|source| !found.is_fixed(source.op))
                && outputs.all(|value| !is_pinned[value.index()])
        };
        for op in holders {
            if let Some(own) =
                of_structured(ir, op).filter(|own| own.iter().all(|it| is_open(&found, ir, it)))
            {
                let sources = own.iter().flat_map(|junction| &junction.sources).map(|source| source.op);
                sources.chain([op]).for_each(|op| found.standings[op.index()] = Standing::Understood);
                own.into_iter().for_each(|junction| found.add(ir, junction));
            }
            for at in 0..ir[op].regions.len() {
                for junction in of_blocks(ir, ir[op].regions[at]) {
                    if is_open(&found, ir, &junction) {
                        found.add(ir, junction);
                    }
                }
            }
        }
        found
    }

    fn add(&mut self, ir: &mut Ir, junction: Junction) {
        for (slot, &ty) in junction.types.iter().enumerate() {
            for output in junction.outputs(ir, slot) {
                self.slots[output.index()] = Some((self.all.len() as u32, slot as u32));
                ir[output].ty = Some(ty);
            }
            for &source in &junction.sources {
                let input = junction.values(ir, source)[slot];
                ir[input].ty = Some(ty);
            }
        }
        self.all.extend(Some(junction).filter(|junction| junction.width() > 0));
    }

    /// The junction and the slot that `value` comes out of.
    #[inline]
    pub fn slot_of(&self, value: Value) -> Option<(usize, usize)> {
        self.slots.get(value.index())?.map(|(junction, slot)| (junction as usize, slot as usize))
    }

    /// Whether `op` must stay as it is.
    pub fn is_fixed(&self, op: OpId) -> bool {
        self.standings[op.index()] == Standing::Fixed
    }

    /// Whether `op` is a well-formed loop or choice that may change, or a terminator of one.
    pub fn is_understood(&self, op: OpId) -> bool {
        self.standings.get(op.index()) == Some(&Standing::Understood)
    }

    /// Calls `read` on the operands that `op` puts in no slot.
    #[inline]
    pub fn for_each_read(&self, ir: &Ir, op: OpId, mut read: impl FnMut(Value)) {
        let is_branch = ir[op].role.is_branch();
        let own = if is_branch || self.is_understood(op) { ir.own_operands(op) } else { &ir[op].operands };
        own.iter().copied().for_each(&mut read);
        if is_branch {
            let arguments = ir[ir[op].block].successors.iter().flat_map(|&next| &ir[next].arguments);
            let passed = ir[op].operands[own.len()..].iter().zip(arguments);
            passed
                .filter(|(_, argument)| self.slot_of(**argument).is_none())
                .for_each(|(&value, _)| read(value));
        }
    }
}

/// The junction of these parts, if they agree on the number of slots and on a type for each.
fn junction(
    ir: &Ir,
    owner: OpId,
    sources: SmallVec<[Source; 2]>,
    (arguments, results): (Option<BlockId>, Option<OpId>),
    width: usize,
) -> Option<Junction> {
    if results.is_some_and(|op| ![0, width].contains(&ir[op].results.len())) {
        return None;
    }
    let mut junction =
        Junction { sources, arguments, results, owner, types: smallvec![Type::index(); width] };
    for slot in 0..width {
        let mut known =
            junction.inputs(ir, slot).chain(junction.outputs(ir, slot)).filter_map(|it| ir[it].ty);
        let ty = known.next().filter(|&first| known.all(|ty| ty == first))?;
        drop(known);
        junction.types[slot] = ty;
    }
    Some(junction)
}

/// The op that ends `block`, if it has this role. The custom form can leave out one that passes nothing on.
pub fn terminator(ir: &Ir, block: BlockId, role: Role) -> Option<OpId> {
    ir[block].ops.last().copied().filter(|&op| ir[op].role == role && ir[op].regions.is_empty())
}

/// The junctions of a well-formed loop or choice.
pub fn of_structured(ir: &Ir, op: OpId) -> Option<SmallVec<[Junction; 1]>> {
    let (role, mut blocks) =
        (Some(ir[op].role).filter(|role| role.is_structured())?, SmallVec::<[_; 2]>::new());
    for &region in ir[op].regions.iter() {
        match ir[region].blocks[..] {
            [] if !role.is_loop() => {}
            [block] if !ir[region].traits.frozen => blocks.push(block),
            _ => return None,
        }
    }
    let passed = |op: OpId| ir[op].operands.len() - ir.own_operands(op).len();
    let sources = |ops: &[Option<OpId>], width: usize| {
        let fits = ops.iter().all(|op| op.map_or(0, passed) == width);
        fits.then(|| ops.iter().flatten().map(|&op| Source { op, edge: 0 }).collect())
    };
    let (arguments, own) = (|block: BlockId| ir[block].arguments.len(), ir.own_operands(op));
    match (role, &blocks[..]) {
        (Role::For { .. } | Role::AffineFor, &[body]) if role == Role::AffineFor || own.len() == 3 => {
            let width = arguments(body).checked_sub(1)?;
            let sources = sources(&[Some(op), terminator(ir, body, Role::Yield)], width)?;
            Some(smallvec![junction(ir, op, sources, (Some(body), Some(op)), width)?])
        }
        (Role::While, &[before, after]) => {
            let (back, on) = (terminator(ir, after, Role::Yield)?, terminator(ir, before, Role::Condition)?);
            let (into, out) = (arguments(before), arguments(after));
            Some(smallvec![
                junction(ir, op, sources(&[Some(op), Some(back)], into)?, (Some(before), None), into)?,
                junction(ir, op, sources(&[Some(on)], out)?, (Some(after), Some(op)), out)?,
            ])
        }
        (Role::If, _) if own.len() != 1 || ir[op].regions.len() > 2 => None,
        (Role::If | Role::Choice, _) if blocks.iter().all(|&block| arguments(block) == 0) => {
            let yields: SmallVec<[_; 2]> = blocks.iter().map(|&it| terminator(ir, it, Role::Yield)).collect();
            let width = yields.first().copied().flatten().map_or(0, passed);
            if width > 0 && role == Role::If && blocks.len() < 2 {
                return None;
            }
            Some(smallvec![junction(ir, op, sources(&yields, width)?, (None, Some(op)), width)?])
        }
        _ => None,
    }
}

/// The branch that ends `block`, if it has an operand for each argument of each successor.
pub fn branch(ir: &Ir, block: BlockId) -> Option<OpId> {
    let (&op, successors) = (ir[block].ops.last()?, &ir[block].successors);
    let passed = || successors.iter().map(|&next| ir[next].arguments.len()).sum::<usize>();
    let fits = match ir[op].role {
        Role::Branch => successors.len() <= MAX_EDGES && passed() <= ir[op].operands.len(),
        Role::BranchIf => successors.len() == 2 && passed() + 1 == ir[op].operands.len(),
        _ => false,
    };
    fits.then_some(op)
}

/// The junctions of the blocks that have arguments and are reached only by known branches.
fn of_blocks(ir: &Ir, region: RegionId) -> Vec<Junction> {
    let blocks = &ir[region].blocks;
    let mut edges = Vec::new();
    for &block in blocks.iter().filter(|_| blocks.len() > 1) {
        let (op, successors) = (branch(ir, block), ir[block].successors.iter().enumerate());
        let with_values =
            successors.filter(|&(_, &next)| !ir[next].arguments.is_empty() && next != blocks[0]);
        edges.extend(with_values.map(|(edge, &next)| (next, op.map(|op| Source { op, edge }))));
    }
    edges.sort_by_key(|&(block, _)| block);
    let of_block = |edges: &[(BlockId, Option<Source>)]| {
        let (block, sources) = (edges[0].0, edges.iter().map(|&(_, source)| source).collect::<Option<_>>()?);
        junction(ir, edges[0].1?.op, sources, (Some(block), None), ir[block].arguments.len())
    };
    edges.chunk_by(|a, b| a.0 == b.0).filter_map(of_block).collect()
}
