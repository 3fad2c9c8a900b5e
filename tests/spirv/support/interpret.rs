//! Runs a shader on seeded inputs. It reads the module with `rspirv`, and shares no code with lanefold.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use rspirv::dr::{Instruction, Module, Operand};
use spirv::Op;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(u32),
    /// Some scalar.
    Undefined,
    /// It also stands for the result of undefined behavior.
    Poison,
    Composite(Vec<Value>),
}

/// What an `OpStore` stored.
#[derive(Debug)]
pub struct Store {
    pub value: Value,
    /// Those of the stored id, unless it is a constant or undefined.
    pub decorations: Option<BTreeSet<u32>>,
}

/// The stores of the module's first function, in which every load gives a new seeded value. Under an
/// odd seed, a third of the lanes of loaded composites are poison. `None` if it branches on poison.
pub fn run(words: &[u32], seed: u64) -> Option<Vec<Store>> {
    let module = rspirv::dr::load_words(words).expect("a module that rspirv can load");
    let globals =
        module.types_global_values.iter().map(|global| (global.result_id.unwrap(), global)).collect();
    let mut machine = Machine {
        module: &module,
        globals,
        values: HashMap::new(),
        seed,
        loads_poison: seed % 2 == 1,
        stores: Vec::new(),
    };
    for global in module.types_global_values.iter().filter(|it| it.result_type.is_some()) {
        machine.execute(global);
    }
    let blocks = &module.functions[0].blocks;
    let (mut previous, mut block) = (0, &blocks[0]);
    loop {
        let (terminator, body) = block.instructions.split_last().unwrap();
        let (phis, rest): (Vec<_>, Vec<_>) = body.iter().partition(|it| it.class.opcode == Op::Phi);
        let inputs = phis.iter().map(|phi| {
            let input = phi.operands.chunks(2).find(|input| input[1] == Operand::IdRef(previous)).unwrap();
            (phi.result_id.unwrap(), machine.value(&input[0]))
        });
        let inputs: Vec<_> = inputs.collect();
        machine.values.extend(inputs);
        rest.into_iter().for_each(|instruction| machine.execute(instruction));
        if terminator.operands.len() > 1 && machine.value(&terminator.operands[0]) == Value::Poison {
            return None;
        }
        let Some(next) = machine.branch(terminator) else { return Some(machine.stores) };
        previous = block.label_id().unwrap();
        block = blocks.iter().find(|block| block.label_id() == Some(next)).unwrap();
    }
}

struct Machine<'m> {
    module: &'m Module,
    globals: HashMap<u32, &'m Instruction>,
    values: HashMap<u32, Value>,
    seed: u64,
    loads_poison: bool,
    stores: Vec<Store>,
}

impl Machine<'_> {
    fn value(&self, operand: &Operand) -> Value {
        self.values[&operand.unwrap_id_ref()].clone()
    }

    fn branch(&self, terminator: &Instruction) -> Option<u32> {
        let operands = &terminator.operands;
        let selector = || self.value(&operands[0]).scalar().expect("no branch on an undefined value");
        let target = match terminator.class.opcode {
            Op::Return => return None,
            Op::Branch => &operands[0],
            Op::BranchConditional => &operands[if selector() == 1 { 1 } else { 2 }],
            Op::Switch => {
                let case = operands[2..].chunks(2).find(|case| case[0] == Operand::LiteralBit32(selector()));
                case.map_or(&operands[1], |case| &case[1])
            }
            opcode => panic!("reached Op{opcode:?}"),
        };
        Some(target.unwrap_id_ref())
    }

    fn execute(&mut self, instruction: &Instruction) {
        match instruction.class.opcode {
            Op::SelectionMerge | Op::LoopMerge | Op::Variable => {}
            Op::Store => {
                let id = &instruction.operands[1];
                let decorations = self.decorations(id.unwrap_id_ref());
                let decorations = (!self.globals.contains_key(&id.unwrap_id_ref())).then_some(decorations);
                self.stores.push(Store { value: self.value(id), decorations });
            }
            _ => {
                let value = self.compute(instruction);
                self.values.insert(instruction.result_id.unwrap(), value);
            }
        }
    }

    fn decorations(&self, id: u32) -> BTreeSet<u32> {
        let applied = self.module.annotations.iter().filter(|it| it.operands[0] == Operand::IdRef(id));
        applied.map(|it| it.operands[1].unwrap_decoration() as u32).collect()
    }

    fn compute(&mut self, instruction: &Instruction) -> Value {
        let (ty, operands) = (instruction.result_type.unwrap(), &instruction.operands);
        if instruction.class.opcode == Op::Load {
            let mut seed = self.seed;
            let may_be_poison = self.loads_poison
                && matches!(self.globals[&ty].class.opcode, Op::TypeVector | Op::TypeMatrix);
            let value = self.fill(ty, &mut |is_float| {
                let lane = input(&mut seed, is_float);
                if may_be_poison && (seed >> 32).is_multiple_of(3) {
                    Value::Poison
                } else {
                    Value::Scalar(lane)
                }
            });
            self.seed = seed;
            return value;
        }
        let value = |at: usize| self.value(&operands[at]);
        let literals = |from: usize| operands[from..].iter().map(|it| it.unwrap_literal_bit32() as usize);
        let index = |at| value(at).scalar().map(|it| it as usize).filter(|&it| it < value(0).parts().len());
        let poison = || self.fill(ty, &mut |_| Value::Poison);
        match instruction.class.opcode {
            Op::Undef => self.fill(ty, &mut |_| Value::Undefined),
            Op::ConstantNull | Op::ConstantFalse => self.fill(ty, &mut |_| Value::Scalar(0)),
            Op::ConstantTrue => Value::Scalar(1),
            Op::Constant => Value::Scalar(operands[0].unwrap_literal_bit32()),
            Op::SpecConstant => Value::Scalar(operands[0].unwrap_literal_bit32() ^ 1),
            Op::CopyObject => value(0),
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => {
                let parts = (0..operands.len()).map(value);
                let is_vector = self.globals[&ty].class.opcode == Op::TypeVector;
                Value::Composite(if is_vector {
                    parts.flat_map(Value::parts).collect()
                } else {
                    parts.collect()
                })
            }
            Op::CompositeExtract => literals(1).fold(value(0), |whole, at| whole.parts().remove(at)),
            Op::CompositeInsert => value(1).with(&literals(2).collect::<Vec<_>>(), value(0)),
            Op::VectorExtractDynamic => index(1).map_or_else(poison, |at| value(0).parts().remove(at)),
            Op::VectorInsertDynamic => index(2).map_or_else(poison, |at| value(0).with(&[at], value(1))),
            Op::VectorShuffle => {
                let both = [value(0).parts(), value(1).parts()].concat();
                let pick = |at| if at == 0xFFFF_FFFF { Value::Undefined } else { Value::clone(&both[at]) };
                Value::Composite(literals(2).map(pick).collect())
            }
            Op::Transpose => {
                let columns: Vec<_> = value(0).parts().into_iter().map(Value::parts).collect();
                let row = |at: usize| Value::Composite(columns.iter().map(|it| it[at].clone()).collect());
                Value::Composite((0..columns[0].len()).map(row).collect())
            }
            opcode => {
                let rounding = self.decorations(instruction.result_id.unwrap()).iter().map(|it| it + 1).sum();
                arithmetic(opcode, rounding, value(0), value(operands.len() - 1))
            }
        }
    }

    /// A value of type `ty`, whose lanes come from a function that is told whether they are floats.
    fn fill(&self, ty: u32, lane: &mut dyn FnMut(bool) -> Value) -> Value {
        match (self.globals[&ty].class.opcode, &self.globals[&ty].operands[..]) {
            (Op::TypeVector | Op::TypeMatrix, &[Operand::IdRef(part), Operand::LiteralBit32(size)]) => {
                Value::Composite((0..size).map(|_| self.fill(part, lane)).collect())
            }
            (Op::TypeStruct, members) => {
                Value::Composite(members.iter().map(|it| self.fill(it.unwrap_id_ref(), lane)).collect())
            }
            (opcode, _) => lane(opcode == Op::TypeFloat),
        }
    }
}

/// Floats are nearly all different. Integers are near the range of an index.
fn input(seed: &mut u64, is_float: bool) -> u32 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    *seed = hasher.finish();
    if is_float { f32::from(*seed as u16).to_bits() } else { (*seed as u32 % 6).wrapping_sub(1) }
}

/// Decorations give a float result another `rounding`, so that none can be lost or gained unseen.
fn arithmetic(opcode: Op, rounding: u32, left: Value, right: Value) -> Value {
    if let Value::Composite(left) = left {
        let pairs = left.into_iter().zip(right.parts());
        return Value::Composite(
            pairs.map(|(left, right)| arithmetic(opcode, rounding, left, right)).collect(),
        );
    }
    if left == Value::Poison || right == Value::Poison {
        return Value::Poison;
    }
    let rounded = |it: f32| if it.is_finite() { it.to_bits() ^ rounding } else { f32::INFINITY.to_bits() };
    match (opcode, left.scalar(), right.scalar()) {
        (Op::BitwiseAnd, Some(0), _) | (Op::BitwiseAnd, _, Some(0)) => Value::Scalar(0),
        (_, None, _) | (_, _, None) => Value::Undefined,
        (_, Some(left), Some(right)) => Value::Scalar(match opcode {
            Op::BitwiseAnd => left & right,
            Op::IAdd => left.wrapping_add(right),
            Op::ISub => left.wrapping_sub(right),
            Op::SLessThan => u32::from((left as i32) < right as i32),
            Op::SGreaterThanEqual => u32::from(left as i32 >= right as i32),
            Op::IEqual => u32::from(left == right),
            Op::INotEqual => u32::from(left != right),
            Op::FOrdGreaterThan => u32::from(f32::from_bits(left) > f32::from_bits(right)),
            Op::FAdd => rounded(f32::from_bits(left) + f32::from_bits(right)),
            Op::FSub => rounded(f32::from_bits(left) - f32::from_bits(right)),
            Op::FNegate => rounded(-f32::from_bits(left)),
            Op::FMul => rounded(f32::from_bits(left) * f32::from_bits(right)),
            _ => panic!("Op{opcode:?} is not interpreted"),
        }),
    }
}

impl Value {
    /// Whether it has every lane that `before` defines, and poison only where that has.
    pub fn refines(&self, before: &Value) -> bool {
        match (self, before) {
            (Value::Composite(new), Value::Composite(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| new.refines(old))
            }
            (_, Value::Poison) | (Value::Scalar(_), Value::Undefined) => true,
            _ => self == before,
        }
    }

    fn scalar(self) -> Option<u32> {
        match self {
            Value::Scalar(lane) => Some(lane),
            Value::Undefined | Value::Poison => None,
            Value::Composite(_) => panic!("{self:?} is no scalar"),
        }
    }

    fn parts(self) -> Vec<Value> {
        if let Value::Composite(parts) = self { parts } else { vec![self] }
    }

    fn with(self, path: &[usize], part: Value) -> Value {
        let Some((&at, rest)) = path.split_first() else { return part };
        let mut parts = self.parts();
        parts[at] = parts[at].clone().with(rest, part);
        Value::Composite(parts)
    }
}
