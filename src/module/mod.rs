//! A module: the IR, and what it takes to write it. It is parsed from text or built op by op.

mod bounds;
mod builder;
mod reach;
mod view;

use std::fmt;
use std::sync::Arc;

use crate::error::{Error, Span};
use crate::ir::{Ir, Op, OpId, Order, Origin, Role, Value};
use crate::text::{self, Description, Descriptions, Part, Parts, Source};
use crate::verify::{self, Fault};

pub use builder::Builder;
pub(crate) use reach::Reach;
pub use view::{BlockRef, OpRef};

/// An MLIR module. One that was parsed prints as its text, apart from what has been rewritten.
///
/// ```
/// use lanefold::Module;
///
/// let text = "%two = arith.constant 2 : i32  // stays as it is\n";
/// let module = Module::parse(text)?;
/// module.verify()?;
/// assert_eq!(module.to_string(), text);
/// # Ok::<(), lanefold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Module {
    ir: Ir,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Text(Box<Source>),
    Built(Descriptions),
}

impl Module {
    /// The size of the largest text that can be parsed.
    pub const MAX_TEXT_BYTES: u64 = crate::limits::TEXT_BYTES.most;

    /// Reads MLIR text, in custom or generic form and in any dialects.
    ///
    /// It checks the syntax, that each name is defined, and that the uses of a value agree on its type.
    /// [`verify`](Self::verify) checks the rest.
    pub fn parse(text: impl Into<String>) -> Result<Self, Error> {
        Self::parse_shared(Arc::new(text.into()))
    }

    pub(crate) fn parse_shared(text: Arc<String>) -> Result<Self, Error> {
        text::read(text).map(|(ir, source)| Self::of_text(ir, source))
    }

    pub(crate) fn of_text(ir: Ir, source: Source) -> Self {
        Module { ir, form: Form::Text(Box::new(source)) }.with_constant_bounds()
    }

    pub(crate) fn built(ir: Ir, descriptions: Descriptions) -> Self {
        Module { ir, form: Form::Built(descriptions) }.with_constant_bounds()
    }

    /// Checks the type rule of each modelled op, and that each use is dominated by its definition.
    ///
    /// ```
    /// let module = lanefold::Module::parse("%x = vector.step : vector<4xf32>")?;
    /// assert_eq!(module.verify().unwrap_err().span().unwrap().to_string(), "1:6");
    /// # Ok::<(), lanefold::Error>(())
    /// ```
    pub fn verify(&self) -> Result<(), Error> {
        verify::verify(&self.ir).map_err(|fault| self.invalid(fault))
    }

    /// [Parses](Self::parse) and [verifies](Self::verify) a text. One of many functions is taken in parts,
    /// side by side.
    ///
    /// ```
    /// assert!(lanefold::Module::verify_text("%x = vector.step : vector<4xindex>".to_owned()).is_ok());
    /// ```
    pub fn verify_text(text: impl Into<Arc<String>>) -> Result<(), Error> {
        let text = text.into();
        let verify = |Part { ir, .. }| verify::verify(&ir).ok();
        match Parts::guess(&text).and_then(|parts| parts.each(verify)) {
            Some(_) => Ok(()),
            None => Self::parse_shared(text)?.verify(),
        }
    }

    /// Its text, like `to_string` but with one copy less.
    pub fn to_text(&self) -> String {
        match &self.form {
            Form::Text(source) => text::write(&self.ir, source),
            Form::Built(descriptions) => text::write_whole(&self.ir, descriptions),
        }
    }

    pub(crate) fn ir(&self) -> &Ir {
        &self.ir
    }

    pub(crate) fn ir_mut(&mut self) -> &mut Ir {
        &mut self.ir
    }

    /// The error that names the op of `fault` and points at its source.
    pub(crate) fn invalid(&self, Fault { op, operand, problem }: Fault) -> Error {
        let span = match operand.filter(|_| self.ir[op].origin == Origin::Input).zip(self.source()) {
            Some((operand, source)) => Some(Span::new(&source.text, source.operand_range(op, operand))),
            None => self.span(op),
        };
        Error::Invalid { op: self.op_name(op).to_owned(), problem, span }
    }

    /// Where `op`, or the op that it replaces, stands. It counts lines, so it is for messages only.
    pub(crate) fn span(&self, op: OpId) -> Option<Span> {
        self.spans([op]).next().flatten()
    }

    /// The span of each op. In source order, they take one pass over the text.
    pub(crate) fn spans(&self, ops: impl IntoIterator<Item = OpId>) -> impl Iterator<Item = Option<Span>> {
        ops.into_iter().scan(None, |earlier, op| {
            let range = |source: &Source| source.op_range(&self.ir, self.ir.input_op(op));
            *earlier = self.source().map(|source| Span::after(*earlier, &source.text, range(source)));
            Some(*earlier)
        })
    }

    /// The name of any op, as it was written.
    pub(crate) fn op_name(&self, op: OpId) -> &str {
        match (&*self.ir[op].op, &self.form) {
            _ if self.ir[op].role == Role::Branch => "cf.br",
            (Op::Opaque, Form::Text(source)) => source.op_name(self.ir.input_op(op)),
            (Op::Opaque, Form::Built(descriptions)) => descriptions[&self.ir.input_op(op)].name(),
            (modelled, _) => modelled.name(),
        }
    }

    /// The text of an opaque op with `%` for each value, `{}` for each region, and no aliases or location.
    pub(crate) fn blanked(&self, op: OpId) -> String {
        self.form.blanked(&self.ir, op)
    }

    /// Its IR, and what tells its opaque ops apart.
    pub(crate) fn ir_and_spelling(&mut self) -> (&mut Ir, impl Fn(&Ir, OpId) -> String + Sync) {
        (&mut self.ir, |ir: &Ir, op| self.form.blanked(ir, op))
    }

    /// The bytes of the op that `op` is or stands for, without the ops that it holds.
    pub(crate) fn text_bytes(&self, op: OpId) -> usize {
        let input = self.ir.input_op(op);
        match &self.form {
            Form::Text(source) => source.own_bytes(&self.ir, input),
            Form::Built(descriptions) => match descriptions.get(&input) {
                Some(Description::Other { name, attributes }) => name.len() + attributes.len(),
                Some(Description::Function(symbol)) => symbol.len(),
                None => 0,
            },
        }
    }

    /// The functions that have a region, with their symbols, outer ones first.
    pub(crate) fn functions(&self) -> Vec<(String, OpId)> {
        self.function_ops().map(|(symbol, op)| (symbol.to_owned(), op)).collect()
    }

    /// How the input refers to `value`, if it does.
    pub(crate) fn value_name(&self, value: Value) -> Option<String> {
        self.source()?.value_name(value)
    }

    fn function_ops(&self) -> impl Iterator<Item = (&str, OpId)> {
        let symbol = |op: OpId| match &self.form {
            Form::Text(source) => source.function_name(&self.ir, op),
            Form::Built(descriptions) => match descriptions.get(&op)? {
                Description::Function(symbol) => Some(&**symbol),
                Description::Other { .. } => None,
            },
        };
        let holders = Order::new(&self.ir).ops.into_iter().filter(|&op| !self.ir[op].regions.is_empty());
        holders.filter_map(move |op| Some((symbol(self.ir.input_op(op))?, op)))
    }

    fn source(&self) -> Option<&Source> {
        match &self.form {
            Form::Text(source) => Some(source),
            Form::Built(_) => None,
        }
    }
}

impl Form {
    fn blanked(&self, ir: &Ir, op: OpId) -> String {
        let input = ir.input_op(op);
        match self {
            Form::Text(source) => source.blanked(ir, input),
            Form::Built(descriptions) => match descriptions.get(&input) {
                Some(Description::Other { name, attributes }) => {
                    let operands = type_list(ir, ir[op].operands.iter().copied());
                    let results = type_list(ir, ir[op].results.iter());
                    format!("\"{name}\" {{{attributes}}} : ({operands}) -> ({results})")
                }
                Some(Description::Function(symbol)) => format!("func.func @{symbol}"),
                None => ir[op].op.name().to_owned(),
            },
        }
    }
}

fn type_list(ir: &Ir, values: impl Iterator<Item = Value>) -> String {
    values.filter_map(|value| Some(ir[value].ty.as_ref()?.as_ref())).collect::<Vec<&str>>().join(", ")
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
