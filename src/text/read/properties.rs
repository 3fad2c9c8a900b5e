//! Reads an op that stands in no text, from the parts of its generic form.

use super::attributes::{Attributes, Place};
use super::scope::Reference;
use super::types::is_foreign;
use super::{Head, Reader, Result, is_of_llvm};
use crate::error::Error;
use crate::ir::{Op, Type};
use crate::ops;
use crate::text::syntax::blank_op;
use crate::text::token::Token;

/// Whether an op of this name and these results can be one that is modelled.
pub fn may_be_modelled(name: &str, results: &[Type]) -> bool {
    blank_op(name)
        .is_some_and(|op| !matches!(op, Op::Constant(_)) || !results.iter().copied().any(is_foreign))
}

/// The op with the dictionary `properties`, which is [`Op::Opaque`] if it is not modelled. Its type rule may not hold.
pub fn read_properties(
    name: &str,
    properties: &str,
    operands: &[Type],
    results: &[Type],
) -> std::result::Result<Op, Error> {
    let Some(blank) = blank_op(name).filter(|_| may_be_modelled(name, results)) else {
        return Ok(Op::Opaque);
    };
    let mut reader = Reader::new(properties);
    reader.draft.operands.extend(operands.iter().copied().map(Reference::of_type));
    reader.draft.results.extend(results);
    match reader.properties(name, blank) {
        Err(failure) if failure.is_unmodelled() || is_of_llvm(name) => Ok(Op::Opaque),
        Ok(op) if is_of_llvm(name) && ops::check(&op, operands, results).is_err() => Ok(Op::Opaque),
        op => op.map_err(|failure| failure.into_error(properties)),
    }
}

impl Reader<'_> {
    fn properties(&mut self, name: &str, blank: &'static Op) -> Result<Op> {
        let mut attributes = Attributes::default();
        self.dictionary(blank, Place::Properties, &mut attributes)?;
        self.expect(Token::End, "the end of the dictionary")?;
        self.draft.require_modelled_types(blank)?;
        let name_extent = (0..0).into();
        let head = Head { start: 0, first_result: 0, result_count: 0, name, name_extent, is_generic: true };
        let op =
            attributes.complete(blank, &self.draft, &head).map_err(|it| it.at(&head, self.text.len()))?;
        Ok(if self.draft.is_in_doubt(&op) { Op::Opaque } else { op })
    }
}

#[cfg(test)]
mod tests {
    use super::{Op, read_properties};
    use crate::text::{read, write_properties};

    #[test]
    fn the_properties_of_each_op_read_back() {
        let (ir, _) = read(include_str!("../../../tests/programs/every-op.mlir").to_owned().into()).unwrap();
        let plain = ir.ops.iter().filter(|op| !matches!(*op.op, Op::Opaque | Op::Masked(_)));
        assert!(plain.clone().count() > 50);
        for op in plain {
            let operands = ir.types(op.operands.iter().copied()).unwrap();
            let results = ir.types(op.results.iter()).unwrap();
            let text = write_properties(&op.op, &operands, results.first().copied());
            assert_eq!(
                read_properties(op.op.name(), &text, &operands, &results).as_ref(),
                Ok(&*op.op),
                "{text}"
            );
        }
    }
}
