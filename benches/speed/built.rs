//! Workloads that are made with the builder. Each has about `size` ops.

use fastrand::Rng;
use lanefold::{Builder, Error, Function, Module, Op, Type, Value};

const SHAPES: &[&[u64]] =
    &[&[2], &[3], &[4], &[4], &[8], &[16], &[2, 2], &[2, 4], &[4, 2], &[4, 4], &[1, 4], &[2, 2, 2]];

/// Adds random moves over the values that were made last.
struct Mixer {
    builder: Builder,
    rng: Rng,
    /// The latest values, and whether each has a use.
    pool: Vec<(Value, bool)>,
}

impl Mixer {
    fn new() -> Self {
        Mixer { builder: Builder::new(), rng: Rng::with_seed(1), pool: Vec::new() }
    }

    fn any_type(&mut self) -> Type {
        Type::fixed(SHAPES[self.rng.usize(..SHAPES.len())], Type::f32())
    }

    fn pick(&mut self, suits: impl Fn(Type) -> bool) -> Option<(Value, Type)> {
        let skipped = self.rng.u32(1..).trailing_zeros() as usize;
        let recent = self.pool.iter_mut().rev().take(32);
        let (value, is_used) =
            recent.filter(|(value, _)| suits(self.builder.type_of(*value))).take(skipped + 1).last()?;
        *is_used = true;
        Some((*value, self.builder.type_of(*value)))
    }

    fn random_op(&mut self, with_arithmetic: bool) -> Option<Value> {
        let (vector, ty) = self.pick(|ty| ty.rank() > 0)?;
        let sizes: Vec<u64> = ty.dims().iter().map(|dim| dim.size).collect();
        let depth = self.rng.usize(1..=sizes.len());
        let at: Vec<i64> = sizes[..depth].iter().map(|&size| self.rng.i64(0..size as i64)).collect();
        match self.rng.usize(..if with_arithmetic { 17 } else { 15 }) {
            0..4 => self.builder.extract(vector, &at),
            4..8 => {
                let (value, _) = self.pick(|other| other == ty.row(depth))?;
                self.builder.insert(value, vector, &at)
            }
            8..11 => {
                let (other, other_ty) = self.pick(|other| other.rank() > 0 && other.row(1) == ty.row(1))?;
                let rows = (sizes[0] + other_ty.dims()[0].size) as i64;
                let mask: Vec<i64> =
                    (0..self.rng.choice([2, 4, sizes[0]])?).map(|_| self.rng.i64(0..rows)).collect();
                self.builder.shuffle(vector, other, &mask)
            }
            11 => {
                let ((scalar, _), ty) = (self.pick(|ty| !ty.is_vector())?, self.any_type());
                self.builder.op(Op::Broadcast, &[scalar], ty)
            }
            12 => {
                let shapes = SHAPES.iter().filter(|shape| Some(shape.iter().product()) == ty.min_lanes());
                let shape = self.rng.choice(shapes.collect::<Vec<_>>())?;
                self.builder.op(Op::ShapeCast, &[vector], Type::fixed(shape, Type::f32()))
            }
            13 => {
                let mut order: Vec<i64> = (0..sizes.len() as i64).collect();
                self.rng.shuffle(&mut order);
                self.builder.transpose(vector, &order)
            }
            14 => {
                let mut kept = sizes.clone();
                kept.iter_mut()
                    .zip(&at)
                    .for_each(|(size, &offset)| *size = self.rng.u64(1..=*size - offset as u64));
                self.builder.op(Op::ExtractSlice(at[..].into()), &[vector], Type::fixed(&kept, Type::f32()))
            }
            _ => {
                let (other, _) = self.pick(|other| other == ty)?;
                self.builder.lanewise(Function::AddF, &[vector, other])
            }
        }
        .ok()
    }

    /// Adds `count` ops, and returns the values that none of them uses.
    fn grow(&mut self, count: usize, with_arithmetic: bool) -> Vec<Value> {
        let first = self.pool.len();
        while self.pool.len() < first + count {
            let made = self.random_op(with_arithmetic);
            self.pool.extend(made.map(|value| (value, false)));
        }
        self.pool[first..].iter().filter(|(_, is_used)| !is_used).map(|&(value, _)| value).collect()
    }
}

/// Functions of 4 to 30 random moves and additions.
pub fn small_functions(size: usize) -> Result<Module, Error> {
    let mut mixer = Mixer::new();
    for number in 0..size.div_ceil(19) {
        let types = [mixer.any_type(), mixer.any_type(), Type::f32()];
        let arguments = mixer.builder.function(&format!("f{number}"), &types)?;
        mixer.pool = arguments.into_iter().map(|value| (value, true)).collect();
        let count = mixer.rng.usize(4..=30);
        let results = mixer.grow(count, true);
        mixer.builder.ret(&results[results.len().saturating_sub(3)..])?;
    }
    mixer.builder.finish()
}

/// One function of random moves between loads and stores.
pub fn one_graph(size: usize) -> Result<Module, Error> {
    let mut mixer = Mixer::new();
    mixer.builder.function("graph", &[])?;
    for _ in 0..size.div_ceil(34) {
        let ty = mixer.any_type();
        let load = mixer.builder.opaque("bench.load", "", &[], &[ty])?;
        mixer.pool.push((mixer.builder.results(load)[0], true));
        for value in mixer.grow(24, false) {
            mixer.builder.opaque("bench.store", "", &[value], &[])?;
        }
    }
    mixer.builder.ret(&[])?;
    mixer.builder.finish()
}

/// A long chain of inserts that is read back lane by lane.
pub fn insert_chain(size: usize) -> Result<Module, Error> {
    let mut builder = Builder::new();
    let mut lanes: Vec<i64> = (0..size as i64 / 3).collect();
    let types = [Type::fixed(&[lanes.len() as u64], Type::f32()), Type::f32()];
    let [mut vector, scalar] = builder.function("chain", &types)?[..] else { unreachable!() };
    Rng::with_seed(1).shuffle(&mut lanes);
    for &lane in &lanes[1..] {
        vector = builder.insert(scalar, vector, &[lane])?;
    }
    let mut sum = scalar;
    for lane in 0..lanes.len() as i64 {
        let read = builder.extract(vector, &[lane])?;
        sum = builder.lanewise(Function::AddF, &[sum, read])?;
    }
    builder.ret(&[sum])?;
    builder.finish()
}

/// Transposes of 8x8 tiles, lane by lane, as lowering leaves them between row loads and row stores.
pub fn scalar_transposes(size: usize) -> Result<Module, Error> {
    let (mut builder, row) = (Builder::new(), Type::fixed(&[8], Type::f32()));
    builder.function("transposes", &[])?;
    let poison = builder.op(Op::Poison, &[], row)?;
    for _ in 0..size.div_ceil(137) {
        let load = builder.opaque("bench.load", "", &[], &[row; 8])?;
        let rows = builder.results(load);
        for column in 0..8 {
            let mut gathered = poison;
            for (at, &row) in (0..).zip(&rows) {
                let lane = builder.extract(row, &[column])?;
                gathered = builder.insert(lane, gathered, &[at])?;
            }
            builder.opaque("bench.store", "", &[gathered], &[])?;
        }
    }
    builder.ret(&[])?;
    builder.finish()
}
