//! The front end for MLIR text.
//!
//! [`read`] makes an [`Ir`](crate::ir::Ir) and a [`Source`], which says where each part stood. [`write`]
//! splices the changes to that `Ir` into the text, and copies everything else.

mod boundary;
pub(crate) mod bytes;
mod comments;
mod dialects;
mod effects;
mod lexer;
mod number;
mod parts;
mod read;
mod source;
mod spelling;
mod syntax;
#[cfg(test)]
mod tests;
mod token;
mod write;

pub use bytes::text_of;
pub use comments::without_comments;
pub use dialects::Known;
pub use parts::{Part, Parts};
pub use read::{declared_layout, is_foreign, may_be_modelled, read, read_properties};
pub use source::Source;
pub use write::{Description, Descriptions, current_attributes, write, write_properties, write_whole};
