//! Puts new code in the place of a web, with the addresses of its loads and stores.

use rustc_hash::FxHashMap;

use super::choice::Tiling;
use super::code::Work;
use super::members::Members;
use super::runs::{Row, Run};
use crate::engine::flow::{Editor, Place, base_operand};
use crate::engine::heads::Heads;
use crate::ir::{Access, Constant, Function, MemoryKind, Op, OpId, Operands, Order, Type, Value};
use crate::ops::flattened;

pub fn emit(
    editor: &mut Editor,
    order: &Order,
    heads: &Heads,
    members: &Members,
    tiling: &Tiling,
) -> Option<()> {
    let Tiling { code, placed, .. } = tiling;
    let (first_new, mut values) = (editor.ir.values.len(), vec![None; code.nodes.len()]);
    let mut emitter = Emitter { editor, order, addresses: FxHashMap::default(), before: members.ops[0].0 };
    for &(id, before) in placed {
        let (node, like) = (&code.nodes[id as usize], code.likes[id as usize]);
        let mut operands: Operands =
            node.args.iter().map(|&arg| values[arg as usize]).collect::<Option<_>>()?;
        emitter.before = before;
        let (op, like) = match node.work {
            Work::Input(value) => {
                values[id as usize] = Some(value);
                continue;
            }
            Work::Op(head) => (heads[head].op.clone(), like),
            Work::Load { run, first } | Work::Store { run, first } => {
                let run = &members.runs[run as usize];
                operands.extend(emitter.address(run, first, node.ty.sample_lanes()?)?);
                let op = match (run.is_stored, node.ty.is_vector()) {
                    (true, _) => Op::Store(Access::default()),
                    (false, true) => Op::Load(Access::default()),
                    (false, false) => Op::LoadElement,
                };
                (op, run.row_at(first).op)
            }
        };
        let results = usize::from(!matches!(node.work, Work::Store { .. }));
        let made = emitter.editor.add(Place::Before(before), like, (op, operands), (node.ty, results));
        values[id as usize] = emitter.editor.ir[made].results.get(0);
    }
    for (old, new) in code.roots.iter().filter_map(|root| root.replaces.zip(values[root.node as usize])) {
        if new.index() >= first_new && editor.ir[new].named_after.is_none() {
            editor.ir[new].named_after = Some(editor.ir[old].named_after.unwrap_or(old));
        }
        editor.replace(old, new);
    }
    members.ops.iter().for_each(|&(op, _)| editor.erase(op));
    Some(())
}

struct Emitter<'e, 'a> {
    editor: &'e mut Editor<'a>,
    order: &'e Order,
    /// The ops that were made for addresses, by their place too.
    addresses: FxHashMap<(OpId, Op, Operands), Value>,
    before: OpId,
}

impl Emitter<'_, '_> {
    /// The base and the indices of `len` cells of `run`, from `first` on.
    fn address(&mut self, run: &Run, first: u32, len: u32) -> Option<Operands> {
        let (anchor, row) = (&run.rows[run.first], run.row_at(first));
        let (base, cell) = (self.operands(anchor)?[0], run.start + i64::from(first));
        let mut indices = row.indices.clone();
        indices.last_mut()?.1 += cell - row.start;
        if run.is_level(first, len) {
            let indices = indices
                .iter()
                .enumerate()
                .map(|(axis, &(_, offset))| self.index([row, anchor], axis, offset));
            return [Some(base)].into_iter().chain(indices).collect();
        }
        // The first access gives the part that is not constant, so that all of the run share it.
        let (ty, mut index, mut offset) = (self.editor.ir[base].ty?, None, cell - anchor.start);
        for (axis, step) in ty.memory()?.strides()?.steps.into_iter().enumerate() {
            let (class, own) = anchor.indices[axis];
            if class == 0 {
                offset += own * step?;
                continue;
            }
            let value = self.index([anchor; 2], axis, own)?;
            let term = if step? == 1 { value } else { self.with_number(Function::MulI, value, step?) };
            index = Some(index.map_or(term, |sum| self.arithmetic(Function::AddI, sum, term)));
        }
        let index = match index {
            Some(index) if offset == 0 => index,
            Some(index) => self.with_number(Function::AddI, index, offset),
            None => self.number(offset),
        };
        Some([self.flat_view(base, ty)?, index][..].into())
    }

    /// The base and the indices that the op of `row` has.
    fn operands(&self, row: &Row) -> Option<&[Value]> {
        self.editor.ir[row.op].operands.get(base_operand(self.editor.ir, row.op)?..)
    }

    /// An index like that which `rows` have on `axis`, but with this constant `offset`. The second row is in scope.
    fn index(&mut self, rows: [&Row; 2], axis: usize, offset: i64) -> Option<Value> {
        let (ir, site) = (&*self.editor.ir, self.order.site(self.before));
        let given = |row: &Row| Some((self.operands(row)?[1 + axis], row.given[axis]));
        let ((near, near_offset), (value, own)) = (given(rows[0])?, given(rows[1])?);
        Some(match rows[1].indices[axis].0 {
            _ if near_offset == offset && self.order.dominates(self.order.definition(ir, near), site) => near,
            _ if own == offset => value,
            0 => self.number(offset),
            _ => self.with_number(Function::AddI, value, offset - own),
        })
    }

    fn flat_view(&mut self, base: Value, ty: Type) -> Option<Value> {
        let (flat, mut operands) = (flattened(ty)?, Operands::from_slice(&[base]));
        if let [None, inner @ ..] = &ty.memory()?.shape[..] {
            let first = self.number(0);
            let rows = self.make(Op::Dim(MemoryKind::Memref), [base, first][..].into(), Type::index());
            operands.push(self.with_number(
                Function::MulI,
                rows,
                inner.iter().flatten().product::<u64>() as i64,
            ));
        }
        Some(self.make(Op::Flatten, operands, flat))
    }

    fn with_number(&mut self, function: Function, value: Value, number: i64) -> Value {
        let number = self.number(number);
        self.arithmetic(function, value, number)
    }

    fn arithmetic(&mut self, function: Function, left: Value, right: Value) -> Value {
        self.make(Op::Lanewise(function.into()), [left, right][..].into(), Type::index())
    }

    fn number(&mut self, number: i64) -> Value {
        self.make(Op::Constant(Constant::Splat((number as u64).into())), Operands::new(), Type::index())
    }

    fn make(&mut self, op: Op, operands: Operands, ty: Type) -> Value {
        let (editor, before) = (&mut *self.editor, self.before);
        *self.addresses.entry((before, op, operands)).or_insert_with_key(|(_, op, operands)| {
            editor.add(Place::Before(before), before, (op.clone(), operands.clone()), (ty, 1));
            Value::new(editor.ir.values.len() - 1)
        })
    }
}
