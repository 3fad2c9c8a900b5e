//! A module: the IR, and what it takes to write it back.

use std::fmt;

use crate::error::{Error, Span};
use crate::ir::{Ir, Op, OpId, Order, Origin, Value};
use crate::text::{self, Source};
use crate::verify::{self, Fault};

/// An MLIR module. It prints as the text that it was read from, apart from what has been rewritten.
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
    source: Source,
}

impl Module {
    /// The size of the largest text that can be parsed.
    pub const MAX_TEXT_BYTES: u64 = crate::limits::TEXT_BYTES.most;

    /// Reads MLIR text, in custom or generic form and in any dialects.
    ///
    /// It checks the syntax, that each name is defined, and that the uses of a value agree on its type.
    /// [`verify`](Self::verify) checks the rest.
    pub fn parse(text: impl Into<String>) -> Result<Self, Error> {
        let (ir, source) = text::read(text.into())?;
        Ok(Module { ir, source })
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

    pub(crate) fn ir(&self) -> &Ir {
        &self.ir
    }

    pub(crate) fn ir_mut(&mut self) -> &mut Ir {
        &mut self.ir
    }

    /// The error that names the op of `fault` and points at its source.
    pub(crate) fn invalid(&self, Fault { op, operand, problem }: Fault) -> Error {
        let operand = operand.filter(|_| self.ir[op].origin == Origin::Input);
        let at_operand =
            operand.map(|operand| Span::new(&self.source.text, self.source.operand_range(op, operand)));
        Error::Invalid {
            op: self.op_name(op).to_owned(),
            problem,
            span: at_operand.or_else(|| self.span(op)),
        }
    }

    /// Where `op`, or the op that it replaces, stands. It counts lines, so it is for messages only.
    pub(crate) fn span(&self, op: OpId) -> Option<Span> {
        self.spans([op]).next().flatten()
    }

    /// The span of each op. In source order, they take one pass over the text.
    pub(crate) fn spans(&self, ops: impl IntoIterator<Item = OpId>) -> impl Iterator<Item = Option<Span>> {
        ops.into_iter().scan(None, |earlier, op| {
            *earlier = Some(Span::after(
                *earlier,
                &self.source.text,
                self.source.op_range(&self.ir, self.ir.input_op(op)),
            ));
            Some(*earlier)
        })
    }

    /// The name of any op, as it was written.
    pub(crate) fn op_name(&self, op: OpId) -> &str {
        match &self.ir[op].op {
            Op::Opaque => self.source.op_name(self.ir.input_op(op)),
            modelled => modelled.name(),
        }
    }

    /// The text of an opaque op with `%` for each value, `{}` for each region, and no aliases or location.
    pub(crate) fn blanked(&self, op: OpId) -> String {
        self.source.blanked(&self.ir, self.ir.input_op(op))
    }

    /// The functions that have a region, with their symbols, outer ones first.
    pub(crate) fn functions(&self) -> Vec<(String, OpId)> {
        let named = |op| Some((self.source.function_name(&self.ir, self.ir.input_op(op))?.to_owned(), op));
        Order::new(&self.ir).ops.into_iter().filter_map(named).collect()
    }

    /// How the input refers to `value`, if it does.
    pub(crate) fn value_name(&self, value: Value) -> Option<String> {
        self.source.value_name(value)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::write(&self.ir, &self.source))
    }
}
