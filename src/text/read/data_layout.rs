//! Finds the data layout that each region is under.
//!
//! MLIR takes a `#dlti.dl_spec` under any name, and other projects nest LLVM's strings in attributes of their
//! own. So it looks for the entries, wherever they stand among the attributes of an op.

use std::ops::Range;

use super::Reader;
use crate::ir::{DataLayout, OpId, RegionId};
use crate::text::lexer::angled_length;
use crate::text::number;
use crate::text::spelling::Speller;

impl Reader<'_> {
    /// Gives each region the layout that the ops around it declare.
    pub(super) fn assign_data_layouts(&mut self) {
        for region in (0..self.ir.regions.len()).map(RegionId::new) {
            let Some(op) = self.ir[region].parent else { continue };
            let (first, outer) = (self.ir[op].regions.first(), self.ir.data_layout(self.ir[op].block));
            self.ir[region].data_layout = match first {
                // Functions and loops declare none.
                _ if self.ir[region].traits.ordered => outer,
                None => outer,
                Some(&first) if first != region => self.ir[first].data_layout,
                Some(_) => {
                    let header = self.declared_in(self.source.op_range(&self.ir, op), outer);
                    self.declared_in(self.after_regions(op), header)
                }
            };
        }
    }

    /// Whether an op around `op` declares a layout after its regions, as the generic form does.
    pub(super) fn has_late_data_layout(&self, op: OpId) -> bool {
        let holder = |&op: &OpId| self.ir[self.ir[self.ir[op].block].region].parent;
        std::iter::successors(holder(&op), holder)
            .any(|op| self.declared_in(self.after_regions(op), DataLayout::DEFAULT) != DataLayout::DEFAULT)
    }

    /// Empty while the op is open.
    fn after_regions(&self, op: OpId) -> Range<usize> {
        let start = self.ir[op].regions.last().map_or(0, |last| self.source.regions[last.index()].end);
        start as usize..self.source.ops[op.index()].location.max(start) as usize
    }

    fn declared_in(&self, range: Range<usize>, outer: DataLayout) -> DataLayout {
        if !self.text[range.clone()].contains(['#', '"']) {
            return outer;
        }
        let mut speller = Speller::new(self.text, &self.source.aliases);
        speller.enters_dialects = true;
        speller.push(range);
        // What was too long to look at may declare anything.
        let unread = speller.is_over_limit().then_some(DataLayout { index_bits: 32, is_big_endian: true });
        declared_layout(&speller.into_text(), unread.unwrap_or(outer))
    }
}

/// The layout inside an op with these `attributes`, which have no aliases.
///
/// Declaring the default does not undo `outer`: a pass that runs on the outer module lowers both by its layout.
pub fn declared_layout(attributes: &str, outer: DataLayout) -> DataLayout {
    let text: String = attributes.split_whitespace().collect();
    let (mut widths, mut is_big_endian) = (Vec::new(), outer.is_big_endian);
    for triple in strings(&text, "triple") {
        is_big_endian |= has_big_endian_architecture(triple);
    }
    for entry in strings(&text, "data_layout").flat_map(|layout| layout.split('-')) {
        is_big_endian |= entry == "E";
        if let Some(pointer) = entry.strip_prefix("p:").or_else(|| entry.strip_prefix("p0:")) {
            // Its size, two alignments, and the size of its indices if that differs.
            widths.extend(pointer.split(':').step_by(3).filter_map(leading_number));
        }
    }
    let mut rest = &*text;
    while let Some(body) = rest.split_once("#dlti").and_then(|(_, after)| Some(&after[after.find('<')?..])) {
        let spec;
        (spec, rest) = body.split_at(angled_length(body.as_bytes(), false).unwrap_or(body.len()));
        is_big_endian |= entries(spec, "\"dlti.endianness\"").any(|order| !order.starts_with("\"little\""));
        let pointers = entries(spec, "!llvm.ptr").map(|sizes| sizes.trim_start_matches("dense<"));
        widths.extend(pointers.filter_map(|sizes| leading_number(sizes.trim_start_matches('['))));
        widths.extend(entries(spec, "index").filter_map(leading_number));
    }
    let index_bits = widths.into_iter().rfind(|&bits| bits != DataLayout::DEFAULT.index_bits);
    DataLayout { index_bits: index_bits.unwrap_or(outer.index_bits), is_big_endian }
}

/// The strings that are given to names which end in `name`.
fn strings<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let string = |after: &'a str| after.trim_start_matches('"').strip_prefix("=\"")?.split('"').next();
    text.split(name).skip(1).filter_map(string)
}

/// The text from each value of `key` on, in `<key = value>` or `<key, value>`.
fn entries<'a>(spec: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let keys = spec.match_indices(key).filter(|&(at, _)| spec[..at].ends_with(['<', ',']));
    keys.filter_map(|(at, key)| spec[at + key.len()..].strip_prefix(['=', ',']))
}

fn leading_number(text: &str) -> Option<u32> {
    let digits = text.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    if !digits.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    u32::try_from(number::word(digits)?).ok().filter(|&bits| bits > 0)
}

fn has_big_endian_architecture(triple: &str) -> bool {
    const FAMILIES: [&str; 11] =
        ["armeb", "thumbeb", "lanai", "m68k", "mips", "powerpc", "ppc", "s390", "sparc", "systemz", "tce"];
    let architecture = triple.split('-').next().unwrap_or_default();
    let ends_in = |suffixes: [&str; 2]| suffixes.iter().any(|suffix| architecture.ends_with(suffix));
    ends_in(["eb", "_be"])
        || FAMILIES.iter().any(|name| architecture.starts_with(name)) && !ends_in(["el", "le"])
}

#[cfg(test)]
mod tests {
    use super::{DataLayout, declared_layout};

    #[test]
    fn each_spelling_of_a_layout_is_found() {
        for (attributes, index_bits, is_big_endian) in [
            (r#"dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>"#, 32, false),
            (r#"any = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, #dlti.dl_entry<index, 0x10>>"#, 16, false),
            (r#"a = #dlti<dl_spec< "dlti.endianness" = "big", index = 128 >>"#, 128, true),
            (r#"a = #dlti.dl_spec<#dlti.dl_entry<"dlti.endianness", "big">>"#, 64, true),
            (r#"a = #dlti.dl_spec<"dlti.endianness" = "little", index = 64>, index = 3"#, 64, false),
            (r#"a = #dlti.dl_spec<!llvm.ptr<270> = dense<16>, !llvm.ptr = dense<[32, 32]>>"#, 32, false),
            (r#""llvm.data_layout" = "m:e-E-p:32:64""#, 32, true),
            (r#"llvm.data_layout = "e-p0:128:128:128:32""#, 32, false),
            (r#"llvm.data_layout = "e-m:e-p270:32:32-p:64:64-i64:64-n8:16:32:64-S128""#, 64, false),
            (r#"llvm.target_triple = "aarch64_be-linux-gnu""#, 64, true),
            (r#"llvm.target = #llvm.target<triple = "s390x-ibm-linux">"#, 64, true),
            (r#"llvm.target_triple = "powerpc64le-unknown-linux-gnu""#, 64, false),
        ] {
            let found = declared_layout(attributes, DataLayout::DEFAULT);
            assert_eq!(found, DataLayout { index_bits, is_big_endian }, "{attributes}");
        }
    }
}
