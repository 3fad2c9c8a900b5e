//! The ops of `memref`, `tensor` and `affine` that make, measure, read or write memory.

use std::rc::Rc;

use smallvec::smallvec;

use super::access::Access;
use super::affine::{Numbers, filled};
use super::array::each_point;
use super::cells::{Cells, Start, same_address};
use super::evaluator::Evaluator;
use super::heap::{Heap, Kind};
use super::lane::Lane;
use super::machine::{Data, Machine};
use super::storage::{Extents, Place, Storage, View, numbers};
use super::views::Slice;
use super::{Datum, Input, MISMATCH, Stop};
use crate::ir::{Constant, Memory, Op, OpId, Type, TypeKind};
use crate::soundness::code::{Map, MemoryOp, Opaque};
use crate::soundness::keys::key;
use crate::soundness::terms::{Binary, Bit, Word};

impl<'a> Machine<'a> {
    /// It takes an operand only if it does not then answer [`Stop::NeedsValue`].
    pub fn memory_op(
        &mut self,
        id: OpId,
        opaque: &'a Opaque,
        op: &MemoryOp,
        operands: &mut Data,
    ) -> Result<Data, Stop> {
        let (e, code) = (&self.evaluator, self.code);
        let ty = || code.ir[id].results.get(0).and_then(|result| code.ty(result)).ok_or(Stop::NeedsValue);
        let made = |storage: Storage| Ok(smallvec![Datum::Storage(Rc::new(storage))]);
        let mut access =
            |base: Rc<Storage>, op: Op, indices: &[Lane], value: Option<&Datum>, to: Option<Type>| {
                let value = match value {
                    Some(Datum::Array(value)) => Some(value),
                    Some(_) => return Err(Stop::Unknown("it stores what is no scalar or vector")),
                    None => None,
                };
                let to = to.map(|ty| e.layout(ty)).transpose()?;
                let access = Access { e, heap: &mut self.heap, id, base, mask: None };
                Ok(access.run(&op, indices, value.as_slice(), to.as_ref())?.into_iter().collect())
            };
        match (op, &operands[..]) {
            (MemoryOp::Load(map), [base, indices @ ..]) => access(
                storage(base)?,
                Op::Load(Default::default()),
                &subscripts(e, map, indices)?,
                None,
                Some(ty()?),
            ),
            (MemoryOp::Store(map), [_, base, indices @ ..]) => {
                let (base, indices) = (storage(base)?, subscripts(e, map, indices)?);
                operands.truncate(1);
                access(base, Op::Store(Default::default()), &indices, operands.first(), None)
            }
            (MemoryOp::Dim, [base, axis]) => {
                let (base, axis) = (storage(base)?, e.numbers(std::slice::from_ref(axis))?[0]);
                e.steer(axis, Bit::TRUE, "the size of a poison dimension")?;
                e.require(
                    e.below(axis.bits, Word::number(base.rank() as i64)),
                    "the size of a dimension that does not exist",
                )?;
                let pick = |others, (dim, &size): (usize, &Word)| {
                    e.choose(e.is(axis.bits, dim as i64), size, others)
                };
                let size = base.sizes[..base.rank()].iter().enumerate().fold(Word::number(0), pick);
                Ok(smallvec![e.index(e.depending(size.into(), base.cause))])
            }
            (&MemoryOp::Allocate { on_heap }, sizes) => made(self.allocate(
                ty()?,
                sizes,
                Start::Poison,
                if on_heap { Kind::Heap } else { Kind::Stack },
            )?),
            (MemoryOp::Constant(lanes), []) => {
                let shape = ty()?.memory().ok_or(MISMATCH)?.shape.iter().flatten().copied();
                made(self.allocate(
                    ty()?,
                    &[],
                    Start::Constant(lanes.clone(), shape.collect()),
                    Kind::Constant,
                )?)
            }
            (MemoryOp::Free, [base]) => {
                match self.heap.free(e, storage(base)?.view().ok_or(MISMATCH)?.buffer)? {
                    true => Ok(Data::new()),
                    false => Err(Stop::NeedsValue),
                }
            }
            (MemoryOp::Copy, [from, to]) => {
                let (from, to) = (storage(from)?, storage(to)?);
                copy(e, &mut self.heap, id, [from, to.clone()], &to.sizes, Bit::TRUE, numbers)
                    .map(|_| Data::new())
            }
            (MemoryOp::InsertSlice(window), [part, whole, dynamic @ ..]) => {
                let (part, whole, dynamic) = (storage(part)?, storage(whole)?, e.numbers(dynamic)?);
                let slice = Slice::new(window, &dynamic, &whole, part.memory())?;
                part.shape()?;
                dynamic
                    .iter()
                    .try_for_each(|&number| e.steer(number, Bit::TRUE, "a slice at a poison place"))?;
                operands.clear();
                let fits = slice.lies_in(e, &whole);
                let result = copy(e, &mut self.heap, id, [part, whole], &slice.kept_sizes(), fits, |at| {
                    slice.place(e, at)
                })?;
                Ok(smallvec![Datum::Storage(result)])
            }
            (MemoryOp::Global(name), []) => {
                self.global(id, opaque, name, ty()?).map(|it| smallvec![Datum::Storage(it)])
            }
            (MemoryOp::Metadata, [base]) => metadata(e, &*storage(base)?),
            _ => Err(MISMATCH),
        }
    }

    fn allocate(&mut self, ty: Type, dynamic: &[Datum], start: Start, kind: Kind) -> Result<Storage, Stop> {
        let (e, memory) = (&self.evaluator, ty.memory().ok_or(Stop::NeedsValue)?);
        let (shape, dynamic) =
            (memory.shape.iter().map(|size| size.map(|size| size as i64)).collect(), e.numbers(dynamic)?);
        let mut operands = dynamic.iter().copied();
        let sizes: Extents = filled(&shape, &mut operands)?.iter().map(|size| size.bits).collect();
        // The others are the symbols of its layout.
        if operands.next().is_some() {
            return Err(Stop::NeedsValue);
        }
        let is_negative = e.any(sizes.iter().map(|&size| e.is_negative(size)));
        let mut storage = Storage::new(e, ty, sizes, 0, start.clone(), |_, usual| usual)?;
        storage.cause = e.poison_if(is_negative, e.computed(storage.cause, &dynamic));
        if let Place::Memref(view) = &mut storage.place {
            view.buffer.key = self.heap.allocate(Cells::new(view.buffer.cell, start), kind);
        }
        Ok(storage)
    }

    fn global(&mut self, id: OpId, opaque: &'a Opaque, name: &str, ty: Type) -> Result<Rc<Storage>, Stop> {
        let (global, definition) = self.code.global(opaque).zip(opaque.referent).ok_or(Stop::NeedsValue)?;
        if let Some(known) = self.globals.get(&definition) {
            return Ok(known.clone());
        }
        let initial = global.initial.clone().map(|lanes: Constant| Start::Constant(lanes, smallvec![0]));
        let storage = if global.is_constant {
            if initial.is_none() {
                self.trace.guesses.insert(id, global.contents);
            }
            let unread = Start::Input(Input { key: global.contents, is_guess: true });
            Rc::new(self.allocate(ty, &[], initial.unwrap_or(unread), Kind::Constant)?)
        } else {
            let (e, buffer) = (&self.evaluator, key(("global", name)));
            let sizes =
                ty.memory().ok_or(MISMATCH)?.shape.iter().map(|size| Some(Word::number((*size)? as i64)));
            let storage = Rc::new(Storage::new(
                e,
                ty,
                sizes.collect::<Option<_>>().ok_or(MISMATCH)?,
                buffer,
                Start::Poison,
                |_, usual| usual,
            )?);
            if let Some(initial) = initial.filter(|_| e.trial().is_some_and(|trial| trial.keeps_globals())) {
                self.heap.initialize(buffer, Cells::new(storage.element(), initial));
            }
            self.trace.globals.insert(name.into(), (storage.clone(), global.contents));
            storage
        };
        self.globals.insert(definition, storage.clone());
        Ok(storage)
    }
}

pub fn storage(datum: &Datum) -> Result<Rc<Storage>, Stop> {
    match datum {
        Datum::Storage(storage) => Ok(storage.clone()),
        Datum::Array(array) if array.ty.memory().is_some() && array.scalar().poison == Bit::TRUE => {
            Err(Stop::Undefined("an access to a poison memref or tensor"))
        }
        _ => Err(Stop::NeedsValue),
    }
}

fn subscripts(e: &Evaluator, map: &Option<Map>, operands: &[Datum]) -> Result<Numbers, Stop> {
    let numbers = e.numbers(operands)?;
    map.as_ref().map_or_else(|| Ok(numbers.clone()), |map| e.map(map, &numbers))
}

/// Copies all of `from`, which must have these `sizes`, to the places in `to` that `place` gives, if it `fits` there.
fn copy(
    e: &Evaluator,
    heap: &mut Heap,
    id: OpId,
    [from, to]: [Rc<Storage>; 2],
    sizes: &[Word],
    fits: Bit,
    place: impl Fn(&[usize]) -> Extents,
) -> Result<Rc<Storage>, Stop> {
    let shape = from.shape()?;
    if sizes.len() != shape.len() || from.element() != to.element() {
        return Err(MISMATCH);
    }
    e.steer(
        e.depending(from.cause, to.cause),
        Bit::TRUE,
        "a copy with a view that does not lie in its source",
    )?;
    e.require(e.and(fits, same_address(e, sizes, &from.sizes)), "a copy between other sizes")?;
    let (mut access, mut lanes) = (Access { e, heap, id, base: from, mask: None }, Vec::new());
    each_point(&shape, |at| {
        lanes.push(access.read(&access.base.address(e, &numbers(at)))?);
        e.spend(16)
    })?;
    access.base = to;
    let mut lanes = lanes.into_iter();
    each_point(&shape, |at| {
        access.write(Bit::TRUE, access.base.address(e, &place(at)), lanes.next().ok_or(MISMATCH)?)
    })?;
    Ok(access.base)
}

/// The start of its allocation, and then its offset, sizes and strides in elements.
fn metadata(e: &Evaluator, source: &Storage) -> Result<Data, Stop> {
    let (view, rank, cells) = (source.view().ok_or(MISMATCH)?, source.rank(), source.element_cells(e));
    let memory = Memory { shape: Vec::new(), attributes: "".into(), ..source.memory().clone() };
    let start = Storage {
        ty: Type::new(TypeKind::Memory(Box::new(memory))),
        sizes: source.sizes[rank..].into(),
        cause: source.cause,
        place: Place::Memref(View { offset: Word::number(0), strides: view.strides[rank..].into(), ..*view }),
    };
    let in_elements =
        |&word: &Word| if cells.value() == Some(1) { word } else { e.binary(Binary::SDiv, word, cells) };
    let sizes = source.sizes[..rank].iter().copied();
    let numbers = [in_elements(&view.offset)]
        .into_iter()
        .chain(sizes)
        .chain(view.strides[..rank].iter().map(in_elements));
    let numbers = numbers.map(|number| e.index(e.depending(number.into(), source.cause)));
    Ok([Datum::Storage(Rc::new(start))].into_iter().chain(numbers).collect())
}
