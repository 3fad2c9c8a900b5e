//! Makes a generated function runnable: a caller that gives it inputs and prints what is defined of its outputs.

use std::fmt::Write;

use super::code::{Body, Code};
use super::generator::spell;
use super::interpreter::{
    self, Array, Constants, Datum, Evaluator, EventKind, Heap, Inputs, Lane, Peer, Snapshot, Storage, Trial,
    each_point, numbers, width,
};
use super::program::{Program, list};
use super::terms::Terms;
use crate::ir::{Bits, FloatFormat, Signedness, Type, TypeKind};
use crate::module::Module;

/// The trials that are tried in turn. They have no poison.
const TRIALS: [usize; 4] = [5, 7, 1, 0];
const MAX_CELLS: usize = 1024;

/// A [`Program`] with a caller, for MLIR's own lowerings and `mlir-runner`.
///
/// ```
/// use lanefold::soundness::Program;
///
/// let driver = (0..).find_map(|seed| Program::generate(seed).driver("f")).unwrap();
/// assert!(driver.caller.contains("func.func @run_f()"));
/// lanefold::Module::parse(driver.function + &driver.caller)?.verify()?;
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Driver {
    /// The program, as `@NAME`.
    pub function: String,
    /// `@run_NAME` and its globals. It prints each lane of the results, with 0 for those that may be anything,
    /// and then each element of the memrefs.
    pub caller: String,
    /// The numbers that it prints according to the reference interpreter.
    pub expected: Vec<i64>,
}

impl Program {
    /// A driver for the program under this name. There is none if the program is undefined on the inputs that
    /// are tried, has effects of its own, or takes a type that a CPU has no plain value of.
    pub fn driver(&self, name: &str) -> Option<Driver> {
        let function = self.named(name);
        let module = Module::parse(&*function).ok()?;
        let (ir, region) = (module.ir(), module.ir()[module.functions().first()?.1].regions[0]);
        let (code, terms, constants) = (Code::new(&module), Terms::default(), Constants::default());
        let body = Body::new(&code, region);
        let types = ir.types(ir[ir[region].blocks[0]].arguments.iter().copied())?;
        let (inputs, trace) = TRIALS.into_iter().find_map(|number| {
            let mut trial = Trial::new(0, number, &constants);
            (trial.vscale, trial.aliased, trial.is_roomy) = (1, false, false);
            let trace = interpreter::run(&body, &terms, Inputs::Trial(trial), Peer::Unknown);
            trace.stop.is_none().then_some((Inputs::Trial(trial), trace))
        })?;
        let (exit, notes) =
            (trace.events.first().filter(|event| event.kind == EventKind::Return)?, &trace.notes);
        if notes.used_vscale || notes.guess_spread || notes.rounding_spread {
            return None;
        }

        let evaluator = Evaluator::new(&terms, inputs, &body);
        let mut caller =
            Caller { name, evaluator, globals: String::new(), text: String::new(), expected: Vec::new() };
        for (at, (argument, &ty)) in trace.arguments.iter().zip(&types).enumerate() {
            match argument {
                Datum::Array(array) => caller.constant(at, array)?,
                Datum::Storage(storage) => caller.buffer(at, storage, ty)?,
                Datum::Untyped(_) => return None,
            }
        }
        let results = list(self.results.iter().map(|&value| self.types[value]));
        let names =
            if self.results.is_empty() { String::new() } else { format!("%r:{} = ", self.results.len()) };
        let arguments = list((0..types.len()).map(|at| format!("%a{at}")));
        caller.line(format_args!("{names}call @{name}({arguments}) : ({}) -> ({results})", list(&types)));
        for (at, result) in exit.operands.iter().enumerate() {
            if let Datum::Array(array) = result
                && is_plain(array.ty)
            {
                caller.print_result(at, array);
            }
        }
        for (at, argument) in trace.arguments.iter().enumerate() {
            if let Datum::Storage(storage) = argument {
                caller.print_buffer(at, storage, exit.memory.first()?)?;
            }
        }
        let Caller { globals, text, expected, .. } = caller;
        Some(Driver {
            function,
            caller: format!("{globals}func.func @run_{name}() {{\n{text}  return\n}}\n"),
            expected,
        })
    }
}

struct Caller<'a> {
    name: &'a str,
    evaluator: Evaluator<'a>,
    globals: String,
    text: String,
    expected: Vec<i64>,
}

impl Caller<'_> {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "  {line}").expect("a string takes any text");
    }

    /// Defines argument `at`.
    fn constant(&mut self, at: usize, array: &Array) -> Option<()> {
        let (ty, flat) = (Some(array.ty).filter(|&ty| is_plain(ty))?, flat_type(array));
        self.line(format_args!("%flat{at} = arith.constant {} : {flat}", dense(&array.lanes, ty.element())?));
        match ty.is_vector() {
            true => self.line(format_args!("%a{at} = vector.shape_cast %flat{at} : {flat} to {ty}")),
            false => self.line(format_args!("%a{at} = vector.extract %flat{at}[0] : {ty} from {flat}")),
        }
        Some(())
    }

    /// Defines argument `at` as a view of a global.
    fn buffer(&mut self, at: usize, storage: &Storage, ty: Type) -> Option<()> {
        let (element, shape) = (ty.memory()?.element, &storage.shape().ok()?);
        if !(storage.view().is_some() && is_plain(element) && !element.is_vector()) {
            return None;
        }
        let cells = self.cells(storage, &Snapshot::new())?;
        let (global, flat) = (format!("@{}_{at}", self.name), format!("memref<{}x{element}>", cells.len()));
        self.globals += &format!("memref.global {global} : {flat} = {}\n", dense(&cells, element)?);
        let sized =
            format!("memref<{}{element}>", shape.iter().map(|size| format!("{size}x")).collect::<String>());
        let strides = list((1..=shape.len()).map(|dim| shape[dim..].iter().product::<usize>()));
        let view = format!("offset: [0], sizes: [{}], strides: [{strides}]", list(shape));
        self.line(format_args!("%flat{at} = memref.get_global {global} : {flat}"));
        self.line(format_args!(
            "%view{at} = memref.reinterpret_cast %flat{at} to {view} : {flat} to {sized}"
        ));
        self.line(format_args!("%a{at} = memref.cast %view{at} : {sized} to {ty}"));
        Some(())
    }

    fn cells(&self, storage: &Storage, memory: &Snapshot) -> Option<Vec<Lane>> {
        let shape = storage.shape().ok().filter(|shape| shape.iter().product::<usize>() <= MAX_CELLS)?;
        let (e, buffer, mut lanes) = (&self.evaluator, storage.view()?.buffer, Vec::new());
        let untouched = Heap::at_start(buffer);
        let cells = memory.get(&buffer.key).unwrap_or(&untouched);
        each_point(&shape, |at| {
            cells.read(e, &storage.address(e, &numbers(at))).map(|lane| lanes.push(lane))
        })
        .ok()?;
        Some(lanes)
    }

    fn print_result(&mut self, at: usize, array: &Array) {
        let (ty, flat) = (array.ty, flat_type(array));
        let (mask, words) = (flat.with_element(Type::int(1)), flat.with_element(Type::int(64)));
        let cast = if ty.is_vector() { "shape_cast" } else { "broadcast" };
        self.line(format_args!("%lanes{at} = vector.{cast} %r#{at} : {ty} to {flat}"));
        let value = self.widen(format!("%lanes{at}"), flat);
        let defined = list(array.lanes.iter().map(|lane| word(lane).is_some()));
        self.line(format_args!("%mask{at} = arith.constant dense<[{defined}]> : {mask}"));
        self.line(format_args!("%zeros{at} = arith.constant dense<0> : {words}"));
        self.line(format_args!("%shown{at} = arith.select %mask{at}, {value}, %zeros{at} : {mask}, {words}"));
        self.line(format_args!("vector.print %shown{at} : {words}"));
        self.expected.extend(array.lanes.iter().map(|lane| word(lane).unwrap_or(0)));
    }

    /// It gives up if a cell may be anything, as a store of packed lanes could put that anywhere.
    fn print_buffer(&mut self, at: usize, storage: &Storage, memory: &Snapshot) -> Option<()> {
        let words: Vec<i64> = self.cells(storage, memory)?.iter().map(word).collect::<Option<_>>()?;
        let (count, element) = (words.len(), storage.element());
        self.line(format_args!("affine.for %i = 0 to {count} {{"));
        self.line(format_args!("%cell = memref.load %flat{at}[%i] : memref<{count}x{element}>"));
        let value = self.widen("%cell".into(), element);
        self.line(format_args!("vector.print {value} : i64\n  }}"));
        self.expected.extend(words);
        Some(())
    }

    /// The name of the bits of `value`, extended to 64 in each lane.
    fn widen(&mut self, mut value: String, mut ty: Type) -> String {
        while ty.element() != Type::int(64) {
            let (op, bits) = match ty.element().kind() {
                TypeKind::Float(format) => ("bitcast", format.width()),
                TypeKind::Index => ("index_cast", 64),
                _ => ("extui", 64),
            };
            let wider = ty.with_element(Type::int(bits));
            self.line(format_args!("{value}_{op} = arith.{op} {value} : {ty} to {wider}"));
            (value, ty) = (format!("{value}_{op}"), wider);
        }
        value
    }
}

/// Whether a CPU has values of this type, with lanes that fit in a word.
fn is_plain(ty: Type) -> bool {
    use FloatFormat::*;
    let is_number = matches!(
        ty.element().kind(),
        TypeKind::Int(_, Signedness::Signless) | TypeKind::Index | TypeKind::Float(F16 | F32 | F64)
    );
    is_number && width(ty) <= 64 && !ty.is_scalable()
}

fn flat_type(array: &Array) -> Type {
    Type::fixed(&[array.lanes.len() as u64], array.ty.element())
}

fn word(lane: &Lane) -> Option<i64> {
    lane.bits.value().filter(|_| lane.is_plain()).map(|bits| bits as i64)
}

fn dense(lanes: &[Lane], element: Type) -> Option<String> {
    let items: Vec<String> = lanes
        .iter()
        .map(|lane| Some(spell(&Bits::from(word(lane)? as u64), element)))
        .collect::<Option<_>>()?;
    Some(format!("dense<[{}]>", list(items)))
}
