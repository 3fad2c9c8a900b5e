//! Enough of `spirv-as` and `spirv-dis` to write tests as text without them.

use std::collections::HashMap;

use rspirv::binary::Disassemble;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use spirv::Op;

/// A SPIR-V 1.3 module, with the names that its text gave to ids.
pub struct Assembly {
    pub words: Vec<u32>,
    ids: HashMap<String, u32>,
    /// For each `OpTypeInt` and `OpTypeFloat`: that opcode, and the width.
    numbers: HashMap<u32, (Op, u32)>,
}

/// Assembles one instruction a line. A line that opens with `!N` has the opcode N.
pub fn assemble(text: &str) -> Assembly {
    let header = vec![spirv::MAGIC_NUMBER, 0x0001_0300, 0, 0, 0];
    let mut assembly = Assembly { words: header, ids: HashMap::new(), numbers: HashMap::new() };
    for line in text.lines() {
        let tokens: Vec<&str> = line.split_whitespace().take_while(|token| !token.starts_with(';')).collect();
        match tokens[..] {
            [] => {}
            [result, "=", name, ref operands @ ..] => assembly.push(name, Some(result), operands),
            [name, ref operands @ ..] => assembly.push(name, None, operands),
        }
    }
    assembly.words[3] = assembly.ids.len() as u32 + 1;
    assembly
}

impl Assembly {
    fn push(&mut self, name: &str, result: Option<&str>, operands: &[&str]) {
        let entry = INSTRUCTION_TABLE.iter().find(|entry| name.strip_prefix("Op") == Some(entry.opname));
        let opcode = entry.map_or_else(|| name[1..].parse().expect(name), |entry| entry.opcode as u32);
        let kinds: Vec<_> =
            entry.iter().flat_map(|entry| entry.operands).map(|operand| operand.kind).collect();
        let mut tokens = operands.to_vec();
        if let Some(result) = result {
            tokens.insert(usize::from(kinds.first() != Some(&OperandKind::IdResult)), result);
        }
        let mut words = vec![opcode];
        for (at, token) in tokens.into_iter().enumerate() {
            if token.starts_with('%') {
                let next = self.ids.len() as u32 + 1;
                words.push(*self.ids.entry(token.to_owned()).or_insert(next));
            } else if let Some(text) = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                let mut bytes = text.as_bytes().to_vec();
                bytes.resize(text.len() / 4 * 4 + 4, 0);
                words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            } else if name == "OpConstant" || name == "OpSpecConstant" {
                words.extend(number(token, self.numbers[&words[1]]));
            } else if let Some(wide) = token.strip_suffix("u64") {
                words.extend(number(wide, (Op::TypeInt, 64)));
            } else {
                words.push(token.parse().unwrap_or_else(|_| enumerant(kinds.get(at), token).expect(token)));
            }
        }
        if let Some(opcode @ (Op::TypeInt | Op::TypeFloat)) = Op::from_u32(opcode) {
            self.numbers.insert(words[1], (opcode, words[2]));
        }
        words[0] |= (words.len() as u32) << 16;
        self.words.extend(words);
    }

    /// The instructions of `words`, which came from this module, with its names for the ids that it had.
    pub fn list(&self, words: &[u32]) -> Vec<String> {
        let names: HashMap<String, &str> =
            self.ids.iter().map(|(name, id)| (format!("%{id}"), &name[..])).collect();
        let text = rspirv::dr::load_words(words).expect("a module that rspirv can load").disassemble();
        let rename = |line: &str| {
            let tokens = line.split_whitespace().map(|token| names.get(token).copied().unwrap_or(token));
            tokens.collect::<Vec<_>>().join(" ")
        };
        text.lines().filter(|line| !line.starts_with(';')).map(rename).collect()
    }
}

fn number(token: &str, ty: (Op, u32)) -> Vec<u32> {
    let bits = match ty {
        (Op::TypeFloat, 32) => token.parse::<f32>().expect(token).to_bits().into(),
        (Op::TypeFloat, 64) => token.parse::<f64>().expect(token).to_bits(),
        _ => token.parse::<i64>().expect(token) as u64,
    };
    [bits as u32, (bits >> 32) as u32][..ty.1.div_ceil(32) as usize].to_vec()
}

fn enumerant(kind: Option<&OperandKind>, name: &str) -> Option<u32> {
    macro_rules! one_of {
        ($($kind:ident),*) => {
            match (kind, name) {
                $((Some(OperandKind::$kind), _) => name.parse::<spirv::$kind>().ok().map(|it| it as u32),)*
                (_, "None") => Some(0),
                (_, "Unroll" | "Flatten") => Some(1),
                (_, "DontUnroll" | "DontFlatten") => Some(2),
                _ => name.parse::<spirv::BuiltIn>().ok().map(|it| it as u32),
            }
        };
    }
    one_of!(AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, StorageClass)
}

/// The words of each instruction of a module.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &module[5..];
    std::iter::from_fn(move || rest.split_off(..*rest.first()? as usize >> 16))
}

/// How many instructions have one of these opcodes.
pub fn count(module: &[u32], opcodes: &[Op]) -> usize {
    instructions(module)
        .filter(|words| opcodes.iter().any(|&opcode| words[0] & 0xFFFF == opcode as u32))
        .count()
}

/// How many instructions move lanes.
pub fn moves(module: &[u32]) -> usize {
    count(module, &[Op::CompositeExtract, Op::CompositeInsert, Op::CompositeConstruct, Op::VectorShuffle])
        + count(module, &[Op::VectorExtractDynamic, Op::VectorInsertDynamic, Op::Transpose])
}
