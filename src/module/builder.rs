//! Builds a module without text.

use rustc_hash::FxHashSet;

use super::{Module, Reach};
use crate::error::Error;
use crate::ir::{BlockId, Constant, Dim, Ir, Lanewise, Op, OpId, Position, Signature, Type, Value};
use crate::ops::{self, Dims, TypeError};
use crate::text::{self, Description, Descriptions, Known, declared_layout};
use crate::verify::Problem;

/// The attributes that loops and branches have by themselves.
const INHERENT: [&str; 6] =
    ["unsignedCmp", "lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes", "branch_weights"];

/// Builds a [`Module`] op by op. Each op goes at the end of the current block, and is checked at once.
///
/// ```
/// use lanefold::{Builder, Canonicalizer, Op, Position, Type};
///
/// let mut builder = Builder::new();
/// let pair = builder.function("second", &[Type::fixed(&[2], Type::f32())])?[0];
/// let swapped = builder.shuffle(pair, pair, &[1, 0])?;
/// let lane = builder.extract(swapped, &[0])?;
/// assert!(builder.extract(swapped, &[2]).is_err());
/// builder.ret(&[lane])?;
///
/// let mut module = builder.finish()?;
/// Canonicalizer::new().run(&mut module)?;
/// let first = module.function("second").unwrap().body().next().unwrap();
/// assert_eq!((first.op(), first.operands()), (&Op::Extract(Position::at(&[1])), &[pair][..]));
/// # Ok::<(), lanefold::Error>(())
/// ```
///
/// # Panics
///
/// A [`Value`], [`OpId`] or [`BlockId`] means something only to the builder that made it and to its
/// module. A method may panic if it is given one from elsewhere.
#[derive(Clone, Debug)]
pub struct Builder {
    ir: Ir,
    descriptions: Descriptions,
    block: BlockId,
    reach: Reach,
    valid_types: FxHashSet<Type>,
    symbols: FxHashSet<Box<str>>,
    operand_types: Vec<Type>,
}

impl Default for Builder {
    fn default() -> Self {
        Builder {
            ir: Ir::default(),
            descriptions: Descriptions::default(),
            block: Ir::TOP_BLOCK,
            reach: Reach::default(),
            valid_types: FxHashSet::default(),
            symbols: FxHashSet::default(),
            operand_types: Vec::new(),
        }
    }
}

impl Builder {
    /// A builder at the top level of an empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `func.func` at the top level, moves into it, and returns its arguments.
    pub fn function(&mut self, symbol: &str, arguments: &[Type]) -> Result<Vec<Value>, Error> {
        self.require_types("func.func", arguments)?;
        if symbol.is_empty() || !self.symbols.insert(symbol.into()) {
            return Err(refusal("func.func", format!("the symbol {symbol:?} is empty or taken")));
        }
        let function = self.ir.append(Ir::TOP_BLOCK, Op::Opaque, Default::default(), []);
        self.descriptions.insert(function, Description::Function(symbol.into()));
        self.block = self.add_region(function, arguments)?;
        Ok(self.arguments(self.block).to_vec())
    }

    /// Adds a `func.return`, whose operands give the function its result types.
    pub fn ret(&mut self, values: &[Value]) -> Result<(), Error> {
        self.opaque("func.return", "", values, &[]).map(drop)
    }

    /// Adds a modelled op that has one result. The operands are in the order that [`Op`] gives.
    pub fn op(&mut self, op: Op, operands: &[Value], result: Type) -> Result<Value, Error> {
        self.op_with_results(op, operands, &[result])?;
        Ok(Value::new(self.ir.values.len() - 1))
    }

    /// Adds a modelled op that has any number of [`results`](Self::results).
    pub fn op_with_results(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Result<OpId, Error> {
        let name = op.name();
        self.require_types(name, results)?;
        match &op {
            Op::Opaque | Op::Concat | Op::Elementwise { .. } => {
                return Err(refusal(name, "MLIR has no such op"));
            }
            Op::Constant(Constant::Unknown(value)) => {
                let ty = results.first().copied().unwrap_or_else(Type::index);
                require_one_op(name, format!("arith.constant {value} : {ty}"))?;
            }
            _ => {}
        }
        self.operand_types.clear();
        self.operand_types.extend(operands.iter().filter_map(|&operand| self.ir[operand].ty));
        ops::check(&op, &self.operand_types, results).map_err(|reason| invalid(name, reason))?;
        Ok(self.append(op, operands, results))
    }

    /// Adds an op that lanefold keeps as it is. `attributes` is its dictionary, without the braces.
    pub fn opaque(
        &mut self,
        name: &str,
        attributes: &str,
        operands: &[Value],
        results: &[Type],
    ) -> Result<OpId, Error> {
        self.require_types(name, results)?;
        if !name.contains('.') {
            return Err(refusal(name, "the name must be `dialect.op`"));
        }
        if !attributes.is_empty() {
            require_one_op(name, format!("#all = {{{attributes}}} \"any.op\"() : () -> ()"))?;
        }
        let op = self.append(Op::Opaque, operands, results);
        let role = Known::about(name).role.with_attributes(attributes);
        // Here the inherent attributes stand among the others.
        let mut names = attributes.split(',').filter_map(|entry| entry.split('=').next()).map(str::trim);
        let is_inherent = |name: &str| {
            name.starts_with(|it: char| !it.is_alphabetic() && it != '"')
                || name.is_empty()
                || INHERENT.contains(&name)
        };
        (self.ir[op].role, self.ir[op].annotated) = (role, !role.is_pure() && !names.all(is_inherent));
        self.descriptions.insert(op, Description::Other { name: name.into(), attributes: attributes.into() });
        Ok(op)
    }

    /// Gives an opaque op one more region, and returns the region's entry block.
    pub fn add_region(&mut self, op: OpId, arguments: &[Type]) -> Result<BlockId, Error> {
        let name = match self.descriptions.get(&op) {
            Some(Description::Other { name, .. }) => name.clone(),
            Some(function) if self.ir[op].regions.is_empty() => function.name().into(),
            _ => return Err(refusal(self.ir[op].op.name(), "it takes no more regions")),
        };
        self.require_types(&name, arguments)?;
        let region = self.reach.add_region(&mut self.ir, op, Known::about(&name).traits)?;
        if let Some(Description::Other { attributes, .. }) = self.descriptions.get(&op) {
            self.ir[region].data_layout = declared_layout(attributes, self.ir[region].data_layout);
        }
        let block = self.ir.add_block(region);
        arguments.iter().for_each(|&ty| _ = self.ir.add_argument(block, Some(ty)));
        Ok(block)
    }

    /// Adds a block to the region of the current one.
    pub fn add_block(&mut self, arguments: &[Type]) -> Result<BlockId, Error> {
        self.require_types("block", arguments)?;
        if self.block == Ir::TOP_BLOCK {
            return Err(refusal("block", "the top level has only one"));
        }
        let block = self.ir.add_block(self.ir[self.block].region);
        arguments.iter().for_each(|&ty| _ = self.ir.add_argument(block, Some(ty)));
        Ok(block)
    }

    /// Says which blocks the last op of the current block, an opaque one, can branch to.
    pub fn set_successors(&mut self, successors: &[BlockId]) -> Result<(), Error> {
        let block = &self.ir[self.block];
        let entry = self.ir[block.region].blocks[0];
        if block.ops.last().is_none_or(|&last| *self.ir[last].op != Op::Opaque) {
            return Err(refusal("branch", "only an opaque op can have successors"));
        }
        if successors.iter().any(|&next| next == entry || self.ir[next].region != block.region) {
            return Err(refusal(
                "branch",
                "a successor must be a block of the same region, and not its first",
            ));
        }
        self.ir[self.block].successors = successors.into();
        Ok(())
    }

    /// The block that ops are added to.
    pub fn block(&self) -> BlockId {
        self.block
    }

    /// Makes `block` the one that ops are added to.
    pub fn set_block(&mut self, block: BlockId) {
        self.block = block;
    }

    /// The arguments of a block.
    pub fn arguments(&self, block: BlockId) -> &[Value] {
        &self.ir[block].arguments
    }

    /// The results of an op.
    pub fn results(&self, op: OpId) -> Vec<Value> {
        self.ir[op].results.iter().collect()
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.ir[value].ty.expect("the builder gives each value a type")
    }

    /// The module, if each use is dominated by its definition.
    pub fn finish(mut self) -> Result<Module, Error> {
        self.reach.settle(&mut self.ir, |op, _| Known::about(self.descriptions[&op].name()).is_isolated);
        let module = Module::built(self.ir, self.descriptions);
        module.verify().map(|()| module)
    }

    fn append(&mut self, op: Op, operands: &[Value], results: &[Type]) -> OpId {
        operands.iter().for_each(|&operand| self.reach.note_use(&self.ir, self.block, operand));
        self.ir.append(self.block, op, operands.into(), results.iter().copied().map(Some))
    }

    /// A type is valid if its text reads back.
    fn require_types(&mut self, op: &str, types: &[Type]) -> Result<(), Error> {
        for &ty in types {
            if !self.valid_types.contains(&ty) {
                ty.as_ref()
                    .parse::<Type>()
                    .map_err(|error| refusal(op, format!("{ty} is no type: {error}")))?;
                self.valid_types.insert(ty);
            }
        }
        Ok(())
    }
}

/// Short forms of [`op`](Self::op), which work out the result's type.
impl Builder {
    /// Adds a `vector.extract` at a static position.
    pub fn extract(&mut self, source: Value, position: &[i64]) -> Result<Value, Error> {
        self.op(Op::Extract(Position::at(position)), &[source], self.type_of(source).row(position.len()))
    }

    /// Adds a `vector.insert` at a static position.
    pub fn insert(&mut self, value: Value, dest: Value, position: &[i64]) -> Result<Value, Error> {
        self.op(Op::Insert(Position::at(position)), &[value, dest], self.type_of(dest))
    }

    /// Adds a `vector.shuffle`.
    pub fn shuffle(&mut self, left: Value, right: Value, mask: &[i64]) -> Result<Value, Error> {
        self.op(
            Op::Shuffle(mask.into()),
            &[left, right],
            ops::shuffled_type(self.type_of(left), mask.len().max(1)),
        )
    }

    /// Adds a `vector.transpose`.
    pub fn transpose(&mut self, source: Value, permutation: &[i64]) -> Result<Value, Error> {
        let ty = self.type_of(source);
        let dim = |&axis: &i64| ty.dims().get(axis as usize).copied().unwrap_or(Dim::fixed(1));
        let dims: Dims = permutation.iter().map(dim).collect();
        self.op(Op::Transpose(permutation.into()), &[source], ty.with_dims(&dims))
    }

    /// Adds an elementwise op. For a cast, whose result type cannot be worked out, use [`op`](Self::op).
    pub fn lanewise(&mut self, lanewise: impl Into<Lanewise>, operands: &[Value]) -> Result<Value, Error> {
        let lanewise = lanewise.into();
        let ty =
            |operand: usize| operands.get(operand).map_or_else(Type::index, |&value| self.type_of(value));
        let result = match lanewise.function.signature() {
            Signature::CompareInt | Signature::CompareFloat | Signature::Classify => {
                ty(0).with_element(Type::int(1))
            }
            Signature::Select => ty(1),
            Signature::Cast => return Err(refusal(lanewise.function.name(), "a cast needs its result type")),
            _ => ty(0),
        };
        self.op(Op::Lanewise(lanewise), operands, result)
    }
}

fn invalid(op: &str, problem: impl Into<Problem>) -> Error {
    Error::Invalid { op: op.to_owned(), problem: problem.into(), span: None }
}

fn refusal(op: &str, reason: impl Into<Box<str>>) -> Error {
    invalid(op, TypeError::new(reason))
}

/// Fails unless `text`, which holds some of the caller's, reads as one op.
fn require_one_op(op: &str, text: String) -> Result<(), Error> {
    match text::read(text.into()) {
        Ok((ir, _)) if ir.ops.len() == 1 => Ok(()),
        Ok(_) => Err(refusal(op, "its attributes are not attributes alone")),
        Err(error) => Err(refusal(op, format!("its attributes cannot be read: {error}"))),
    }
}
