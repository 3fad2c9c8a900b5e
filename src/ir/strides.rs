//! The strides and the offset of a memref, worked out from the text of its layout.

use super::{DataLayout, Memory, MemoryKind, TypeKind};

/// Where a memref keeps its elements. `None` is a number that only the run knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    /// By dimension.
    pub steps: Vec<Option<i64>>,
    pub offset: Option<i64>,
}

impl Memory {
    /// Its strides, if its layout surely has some. A tensor counts as row-major.
    pub(crate) fn strides(&self) -> Option<Strides> {
        let Some(layout) = self.layout() else { return Some(Strides::row_major(&self.shape)) };
        let layout: String = layout.split_whitespace().collect();
        let strides = match layout.strip_prefix("strided<[") {
            Some(list) => Strides::listed(list)?,
            None => Strides::of_map(self.layout()?.strip_prefix("affine_map")?)?,
        };
        (strides.steps.len() == self.shape.len()).then_some(strides)
    }

    /// Whether its elements are scalars that lie in it as the lanes of a vector do. A vector packs its lanes, while a
    /// memref pads each element to a power of two of bytes.
    pub(crate) fn packs_like_a_vector(&self, layout: DataLayout) -> bool {
        let bits = match *self.element.kind() {
            TypeKind::Int(bits, _) => bits,
            TypeKind::Float(format) => format.width(),
            TypeKind::Index => layout.index_bits,
            _ => return false,
        };
        bits >= 8 && bits.is_power_of_two()
    }

    /// Its attributes, if they start with a layout and not with a memory space.
    pub(crate) fn layout(&self) -> Option<&str> {
        let name = self.attributes.split(['<', ',']).next()?.trim_end();
        let is_layout = matches!(name, "strided" | "affine_map") || name.contains("layout");
        (self.kind == MemoryKind::Memref && is_layout).then_some(&self.attributes)
    }
}

impl Strides {
    /// Whether it gives every number that `other` gives.
    pub fn knows_as_much_as(&self, other: &Strides) -> bool {
        let mut pairs = self.steps.iter().zip(&other.steps).chain([(&self.offset, &other.offset)]);
        pairs.all(|(own, other)| other.is_none() || own == other)
    }

    fn row_major(shape: &[Option<u64>]) -> Self {
        let mut steps = vec![Some(1i64); shape.len()];
        for dim in (1..shape.len()).rev() {
            steps[dim - 1] =
                steps[dim].zip(shape[dim]).and_then(|(step, size)| step.checked_mul(size as i64));
        }
        Strides { steps, offset: Some(0) }
    }

    /// Reads `?,1],offset:4>`.
    fn listed(text: &str) -> Option<Self> {
        let (steps, rest) = text.split_once(']')?;
        let offset = rest.split_once('>')?.0.strip_prefix(",offset:").map_or(Some(0), integer);
        Some(Strides { steps: steps.split_terminator(',').map(integer).collect(), offset })
    }

    /// Reads `<(i, j)[s] -> (i * s + j - 4)>`: one sum of products. Any other map may not be linear.
    fn of_map(text: &str) -> Option<Self> {
        let (inputs, results) = text.split_once("->")?;
        let dims = inputs.split_once('(')?.1.split_once(')')?.0;
        let dims: Vec<&str> = dims.split(',').map(str::trim).filter(|dim| !dim.is_empty()).collect();
        let sum = results.trim_start().strip_prefix('(')?.split_once(')')?.0;
        let mut strides = Strides { steps: vec![Some(0); dims.len()], offset: Some(0) };
        let (mut dim, mut factor, mut sign) = (None, Some(1i64), 1);
        for piece in format!("{sum}+").split_inclusive(['+', '-', '*']) {
            let (atom, operator) = piece.split_at(piece.len() - 1);
            match atom.trim() {
                "" if operator == "-" => {
                    sign = -sign;
                    continue;
                }
                atom if atom.is_empty() || atom.contains([' ', '(', ',']) => return None,
                atom => match dims.iter().position(|&dim| dim == atom) {
                    Some(at) => dim = Some(at),
                    None => factor = factor.zip(integer(atom)).and_then(|(a, b)| a.checked_mul(b)),
                },
            }
            if operator != "*" {
                let total = dim.take().map_or(&mut strides.offset, |dim| &mut strides.steps[dim]);
                *total = total.zip(factor).and_then(|(sum, term)| sum.checked_add(term.checked_mul(sign)?));
                (factor, sign) = (Some(1), if operator == "-" { -1 } else { 1 });
            }
        }
        Some(strides)
    }
}

fn integer(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}

#[cfg(test)]
mod tests {
    use crate::ir::Type;

    #[test]
    fn only_linear_layouts_have_strides() {
        for (layout, expected) in [
            ("", Some(([Some(8), Some(1)], Some(0)))),
            (", #gpu.address_space<workgroup>", Some(([Some(8), Some(1)], Some(0)))),
            (", strided<[?, 0x1], offset: ?>, 3", Some(([None, Some(1)], None))),
            (", strided < [ 9,2 ] >", Some(([Some(9), Some(2)], Some(0)))),
            (", affine_map<(i, j)[s] -> (i * s + j - 4)>", Some(([None, Some(1)], Some(-4)))),
            (", affine_map<(i, j)->(-j + 2 * i * -3 + j * 2)>", Some(([Some(-6), Some(1)], Some(0)))),
            (", affine_map<(i, j) -> (j + i * 8 + j)>", Some(([Some(8), Some(2)], Some(0)))),
            (", affine_map<(i, j) -> (i floordiv 2 * 16 + j)>", None),
            (", affine_map<(i, j)[s] -> (i * 8 + j + s mod 2)>", None),
            (", affine_map<(i, j) -> ((i + j) * 2)>", None),
            (", affine_map<(i, j) -> (j, i)>", None),
            (", #acme.tiled_layout<4>", None),
        ] {
            let ty: Type = format!("memref<?x8xf32{layout}>").parse().unwrap();
            let found = ty.memory().unwrap().strides().map(|strides| (strides.steps, strides.offset));
            assert_eq!(found, expected.map(|(steps, offset)| (steps.to_vec(), offset)), "{layout}");
        }
    }
}
