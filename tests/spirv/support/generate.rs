//! Valid shaders of moves, arithmetic, decorations, selections and loops, made from a tape of choices.

mod control;
mod idioms;

use proptest::prelude::*;

use super::shader::{TYPES, shader};

/// The text of a shader. A shorter tape gives a simpler one, which is how a failure shrinks.
pub fn shaders() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<u8>(), 0..700).prop_map(|tape| {
        let mut generator =
            Generator { tape: tape.into_iter(), label: "%entry".into(), ..Generator::default() };
        generator.decorated_in_8 = [0, 0, 2, 7][generator.below(4)];
        while generator.tape.len() > 0 {
            generator.statement();
        }
        generator.store_latest(3);
        shader(&generator.text)
    })
}

/// One of [`TYPES`].
type Type = &'static str;

#[derive(Default)]
struct Generator {
    tape: std::vec::IntoIter<u8>,
    text: String,
    ids: usize,
    decorated_in_8: usize,
    /// The values that dominate what is being written.
    scope: Vec<(String, Type)>,
    /// The counters of the loops around it, which are never undefined.
    counters: Vec<String>,
    loops: Vec<control::OpenLoop>,
    label: String,
    depth: usize,
}

/// The type of a composite's parts, and their number.
fn parts(ty: Type) -> Option<(Type, usize)> {
    let declaration = TYPES.iter().find(|it| it.0 == ty)?.1;
    let (part, size) = declaration.split_once('%')?.1.split_once(' ')?;
    Some((part, size.parse().ok()?))
}

fn is_vector(ty: Type) -> bool {
    ty.contains("vec")
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.tape.next().unwrap_or(0)) % limit
    }

    fn fresh(&mut self) -> String {
        self.ids += 1;
        format!("%n{}", self.ids)
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    /// Writes an instruction whose result stays out of scope.
    fn compute(&mut self, opcode: &str, ty: Type, operands: &str) -> String {
        let id = self.fresh();
        self.line(&format!("{id} = {opcode} %{ty} {operands}"));
        id
    }

    fn define(&mut self, opcode: &str, ty: Type, operands: &str) -> String {
        let id = self.compute(opcode, ty, operands);
        self.publish(&id, ty);
        id
    }

    fn publish(&mut self, id: &str, ty: Type) {
        let choice = self.below(64);
        if choice % 8 < self.decorated_in_8 {
            self.line(&format!(
                "OpDecorate {id} {}",
                if choice > 56 { "NoContraction" } else { "RelaxedPrecision" }
            ));
        }
        if choice % 5 == 4 {
            self.line(&format!("OpName {id} \"{}\"", &id[1..]));
        }
        self.scope.push((id.to_owned(), ty));
    }

    fn any_type(&mut self, fits: impl Fn(Type) -> bool) -> Type {
        // Mostly a type in recent use, so that moves form chains.
        let recent = self.scope.iter().rev().take(8).map(|it| it.1).cycle().take(40);
        let types: Vec<Type> = recent.chain(TYPES.map(|it| it.0)).filter(|ty| fits(ty)).collect();
        types[self.below(types.len())]
    }

    fn operand(&mut self, ty: Type) -> String {
        let recent = self.scope.iter().rev().filter(|it| it.1 == ty).take(4);
        let mut recent: Vec<String> = recent.map(|it| it.0.clone()).collect();
        match self.below(20) {
            choice @ 0..16 if !recent.is_empty() => recent.swap_remove(choice % recent.len()),
            16 | 17 => self.constant(ty),
            18 => self.compute("OpUndef", ty, ["", "; global"][self.ids % 2]),
            19 if ty == "int" => self.compute("OpSpecConstant", ty, "2"),
            _ => self.define("OpLoad", ty, &format!("%{ty}_var")),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        match (parts(ty), self.below(4)) {
            (None, number) => format!("%{}{number}", &ty[..1]),
            (_, 0) => self.compute("OpConstantNull", ty, ""),
            (Some((part, size)), _) => {
                let parts: Vec<String> = (0..size).map(|_| self.constant(part)).collect();
                self.compute("OpConstantComposite", ty, &parts.join(" "))
            }
        }
    }

    fn index(&mut self) -> String {
        match (self.below(6), self.counters.last().cloned()) {
            (0 | 1, Some(counter)) => counter,
            (2, Some(counter)) => self.compute("OpISub", "int", &format!("%i2 {counter}")),
            (3, _) => format!("%i{}", self.below(8) as i32 - 2),
            _ => self.operand("int"),
        }
    }

    /// A position in `ty`, and the type that it leads to.
    fn position(&mut self, ty: Type) -> (String, Type) {
        let (part, size) = parts(ty).unwrap();
        let outer = self.below(size);
        match parts(part).filter(|_| self.below(2) == 0) {
            Some((lane, size)) => (format!("{outer} {}", self.below(size)), lane),
            None => (outer.to_string(), part),
        }
    }

    fn instruction(&mut self) {
        let choice = self.below(20);
        let ty = self.any_type(|ty| if choice < 8 { parts(ty).is_some() } else { is_vector(ty) });
        let (part, size) = parts(ty).unwrap();
        let whole = self.operand(ty);
        match choice {
            0..3 => {
                let (position, result) = self.position(ty);
                self.define("OpCompositeExtract", result, &format!("{whole} {position}"));
            }
            3 | 4 => {
                let (position, inserted) = self.position(ty);
                let inserted = self.operand(inserted);
                self.define("OpCompositeInsert", ty, &format!("{inserted} {whole} {position}"));
            }
            5 | 6 => self.construct(ty, part, size),
            7 => drop(self.define("OpCopyObject", ty, &whole)),
            8..11 => {
                let [other, result] =
                    [(); 2].map(|()| self.any_type(|it| is_vector(it) && it[..1] == ty[..1]));
                let mut operands = format!("{whole} {}", self.operand(other));
                for _ in 0..parts(result).unwrap().1 {
                    let lanes = size + parts(other).unwrap().1;
                    let pick = if self.below(12) == 11 { u32::MAX } else { self.below(lanes) as u32 };
                    operands += &format!(" {pick}");
                }
                self.define("OpVectorShuffle", result, &operands);
            }
            11 | 12 => {
                let index = self.index();
                self.define("OpVectorExtractDynamic", part, &format!("{whole} {index}"));
            }
            13 => {
                let (lane, index) = (self.operand(part), self.index());
                self.define("OpVectorInsertDynamic", ty, &format!("{whole} {lane} {index}"));
            }
            14 | 15 => self.lane_by_lane(&whole, ty),
            16 => self.through_a_struct(&whole, ty),
            17 => self.transpose(),
            _ => {
                let other = self.operand(ty);
                self.define(
                    if part == "int" { "OpBitwiseAnd" } else { "OpFAdd" },
                    ty,
                    &format!("{whole} {other}"),
                );
            }
        }
    }

    fn construct(&mut self, ty: Type, part: Type, size: usize) {
        let (mut operands, mut left) = (Vec::new(), size);
        while left > 0 {
            let is_piece =
                |it| parts(it).is_some_and(|(lane, lanes)| lane == part && lanes <= left.min(size - 1));
            let piece = if is_vector(ty) { self.any_type(|it| it == part || is_piece(it)) } else { part };
            left -= if piece == part { 1 } else { parts(piece).unwrap().1 };
            operands.push(self.operand(piece));
        }
        self.define("OpCompositeConstruct", ty, &operands.join(" "));
    }

    fn store_latest(&mut self, count: usize) {
        for (id, ty) in &self.scope[self.scope.len().saturating_sub(count)..] {
            self.text += &format!("OpStore %{ty}_var {id}\n");
        }
    }
}
