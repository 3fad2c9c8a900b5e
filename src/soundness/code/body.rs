//! One function of a module, with what a check wants to know of it before it runs.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::{Code, IndexOp, Map, MemoryOp, Opaque, Role, Step, ViewOp};
use crate::ir::{Bits, Constant, Op, OpId, RegionId, Type, Value};

/// A call that is nested deeper is an event, so that a chain of calls takes no more than linear time.
pub const MAX_CALL_DEPTH: usize = 8;
/// The lanes of a dense constant that are tried as inputs.
const SAMPLED_LANES: usize = 16;

/// A region whose entry block's arguments are the inputs. Its fields cover its callees too.
pub struct Body<'a> {
    pub code: &'a Code<'a>,
    pub region: RegionId,
    /// The number of ops in it, at any depth.
    pub size: usize,
    pub has_modelled_ops: bool,
    /// The number of ops in it that may make a buffer.
    pub allocations: usize,
    /// The sum of [`Code::bulk`] over its ops.
    pub bulk: u64,
    /// Whether the steps of a run can grow with a dynamic size.
    pub walks_sizes: bool,
    /// Whether its header promises that some arguments do not overlap.
    pub has_distinct_arguments: bool,
    /// The numbers that it mentions, each with its scalar type.
    pub constants: BTreeSet<(Type, Bits)>,
    /// The ops that are events whenever they run, sorted by their signatures.
    pub events: Vec<(u64, OpId)>,
    /// The symbols that a run may leave unexamined, each with an op that refers to it.
    pub relies_on: BTreeMap<&'a str, OpId>,
    /// Likewise the functions that it calls itself.
    pub calls: BTreeMap<&'a str, OpId>,
}

impl<'a> Body<'a> {
    pub fn new(code: &'a Code<'a>, region: RegionId) -> Self {
        let ir = code.ir;
        let header = ir[region].parent.zip(code.module).map(|(op, module)| module.blanked(op));
        let mut body = Body {
            code,
            region,
            size: 0,
            has_modelled_ops: false,
            allocations: 0,
            bulk: 0,
            walks_sizes: false,
            has_distinct_arguments: header.is_some_and(|header| header.contains("noalias")),
            constants: BTreeSet::new(),
            events: Vec::new(),
            relies_on: BTreeMap::new(),
            calls: BTreeMap::new(),
        };
        let (mut regions, mut entered) = (VecDeque::from([(region, 0)]), FxHashSet::from_iter([region]));
        while let Some((region, depth)) = regions.pop_front() {
            for &block in &ir[region].blocks {
                body.note_sizes(&ir[block].arguments);
                for &op in &ir[block].ops {
                    body.size += 1;
                    let Some(opaque) = code.opaque(op) else {
                        body.note_modelled(op);
                        continue;
                    };
                    if matches!(opaque.role, Role::Function) {
                        continue;
                    }
                    regions.extend(ir[op].regions.iter().map(|&inner| (inner, depth)));
                    if let (Role::Call(name), 0) = (&opaque.role, depth) {
                        body.calls.insert(name, op);
                    }
                    match code.callee(opaque).filter(|_| depth < MAX_CALL_DEPTH) {
                        Some(callee) if entered.insert(callee) => regions.push_back((callee, depth + 1)),
                        // It may be recursive, or be reached by a longer way too.
                        Some(_) => body.relies_on.extend(opaque.mentions.iter().map(|name| (&**name, op))),
                        None => body.note_opaque(op, opaque),
                    }
                }
            }
        }
        body.events.sort_unstable();
        body
    }

    fn note_modelled(&mut self, op: OpId) {
        self.has_modelled_ops = true;
        self.bulk = self.bulk.saturating_add(self.code.bulk(op).unwrap_or(0));
        let operation = &self.code.ir[op];
        let ty = operation.results.get(0).and_then(|result| self.code.ty(result));
        let (Op::Constant(constant), Some(ty)) = (&*operation.op, ty) else { return };
        let lanes = match constant {
            Constant::Splat(bits) => std::slice::from_ref(bits),
            Constant::Dense(lanes) => &lanes[..lanes.len().min(SAMPLED_LANES)],
            Constant::Unknown(_) => &[],
        };
        self.constants.extend(lanes.iter().map(|bits| (ty.element(), bits.clone())));
    }

    fn note_opaque(&mut self, op: OpId, opaque: &'a Opaque) {
        self.relies_on.extend(opaque.mentions.iter().map(|name| (&**name, op)));
        match &opaque.role {
            Role::Call(_) | Role::Other => self.events.push((opaque.signature, op)),
            Role::AffineFor { lower, upper, .. } => {
                [lower, upper].into_iter().for_each(|map| self.note_map(map))
            }
            Role::AffineIf(set) => self.note_map(&set.map),
            Role::Index(IndexOp::Least(map) | IndexOp::Greatest(map)) => self.note_map(map),
            Role::Switch(cases) => cases.iter().flatten().for_each(|&case| self.note_index(case)),
            Role::Memory(MemoryOp::Allocate { .. } | MemoryOp::Global(_)) => self.allocations += 1,
            Role::Memory(MemoryOp::Dim | MemoryOp::Copy | MemoryOp::Metadata | MemoryOp::InsertSlice(_))
            | Role::View(ViewOp::Collapse(_) | ViewOp::Expand(..)) => self.walks_sizes = true,
            _ => {}
        }
    }

    fn note_map(&mut self, map: &Map) {
        for step in map.results.iter().flatten() {
            if let Step::Number(number) = *step {
                self.note_index(number);
            }
        }
    }

    /// An index is worth trying at both ends of the arguments beside it.
    fn note_sizes(&mut self, arguments: &[Value]) {
        let types: Vec<Type> = arguments.iter().filter_map(|&value| self.code.ty(value)).collect();
        if types.contains(&Type::index()) {
            let stored = types
                .iter()
                .filter_map(|ty| ty.memory())
                .flat_map(|memory| memory.shape.iter().flatten().copied());
            let lanes = types.iter().flat_map(|ty| ty.dims()).map(|dim| dim.size);
            stored.chain(lanes).chain([0]).for_each(|size| self.note_index(size as i64));
        }
    }

    fn note_index(&mut self, number: i64) {
        self.constants.insert((Type::index(), Bits::from(number as u64)));
    }
}
