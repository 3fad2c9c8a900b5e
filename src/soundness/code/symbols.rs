//! What the names in a module stand for: functions, globals and resources.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scanner::Scanner;
use crate::ir::{Constant, Ir, Op, OpId, RegionId, Type};
use crate::module::Module;
use crate::soundness::keys::digest;

/// The definitions of one module.
#[derive(Default)]
pub struct Symbols<'a> {
    module: Option<&'a Module>,
    by_scope: FxHashMap<(RegionId, String), OpId>,
    /// By name, in any scope: a digest of all that is no function, and the symbols that it mentions.
    data: FxHashMap<String, (u64, Vec<String>)>,
    globals: FxHashMap<OpId, Global>,
    /// The hexadecimal text of each resource.
    resources: OnceLock<FxHashMap<String, String>>,
}

/// A `memref.global`.
pub struct Global {
    pub is_constant: bool,
    /// Its initial value in row-major order, if it has one that we can read.
    pub initial: Option<Constant>,
    /// Equal for two that start with the same contents.
    pub contents: u64,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let ir = module.ir();
        let by_scope = module.functions().into_iter().map(|(name, op)| ((ir[ir[op].block].region, name), op));
        Symbols { module: Some(module), by_scope: by_scope.collect(), ..Symbols::default() }
    }

    /// Notes the symbol that `op` defines, if any. It is no function, and stands directly in a module.
    pub fn define(&mut self, ir: &Ir, op: OpId, text: &str) {
        let (scanner, Some(module)) = (Scanner::new(text), self.module) else { return };
        let generic = scanner.attribute("sym_name").map(|name| name.peek().trim_matches('"'));
        let Some(name) = generic.or_else(|| scanner.symbols().next()) else { return };
        self.by_scope.entry((ir[ir[op].block].region, name.into())).or_insert(op);
        let mut whole = self.with_resources(text);
        let mut mentions: Vec<String> = scanner.symbols().map(String::from).collect();
        if module.op_name(op) == "memref.global" {
            let global = self.global_of(scanner).unwrap_or(Global {
                is_constant: false,
                initial: None,
                contents: whole,
            });
            whole = digest((global.is_constant, global.contents));
            self.globals.insert(op, global);
        } else if !module.op_name(op).ends_with("module") {
            // Values are told apart by the order in which they turn up.
            let (mut numbers, mut holders) = (FxHashMap::default(), vec![op]);
            while let Some(holder) = holders.pop() {
                for &inner in
                    ir[holder].regions.iter().flat_map(|&it| &ir[it].blocks).flat_map(|&it| &ir[it].ops)
                {
                    let text = module.blanked(inner);
                    whole = digest((whole, self.with_resources(&text)));
                    mentions.extend(Scanner::new(&text).symbols().map(String::from));
                    for value in ir[inner].operands.iter().copied().chain(ir[inner].results.iter()) {
                        let next = numbers.len();
                        whole = digest((whole, *numbers.entry(value).or_insert(next)));
                    }
                    holders.push(inner);
                }
            }
        }
        let (all, others) = self.data.entry(name.into()).or_default();
        *all = digest((*all, whole));
        others.extend(mentions);
    }

    fn global_of(&self, text: Scanner) -> Option<Global> {
        let (mut ty, mut value) = match text.attribute("type") {
            Some(ty) if text.peek().starts_with('"') => (ty, text.attribute("initial_value")),
            _ => (text.after(":")?, text.after(":")?.after("=")),
        };
        let ty: Type = ty.until(&["=", ",", "{"]).parse().ok()?;
        let value = value.as_mut().map_or("uninitialized", |value| value.until(&[":", ",", "{"]));
        let initial = self.decoded(value, ty);
        let contents = initial.as_ref().map_or_else(|| self.with_resources(value), digest);
        Some(Global {
            is_constant: text.after("constant").is_some(),
            initial,
            contents: digest((contents, ty.as_ref())),
        })
    }

    /// The op that defines `name` for `user`.
    pub fn resolve(&self, ir: &Ir, user: OpId, name: &str) -> Option<OpId> {
        let mut key = (Ir::TOP, name.to_owned());
        std::iter::successors(Some(user), |&op| ir[ir[ir[op].block].region].parent).find_map(|op| {
            key.0 = ir[ir[op].block].region;
            self.by_scope.get(&key).copied()
        })
    }

    pub fn global(&self, op: OpId) -> Option<&Global> {
        self.globals.get(&op)
    }

    /// A digest of the data that `text` refers to, at any remove, and the other symbols that it refers to.
    pub fn referents(&self, text: &str) -> (u64, Vec<String>) {
        let mut pending: Vec<&str> = Scanner::new(text).symbols().collect();
        let (mut seen, mut all, mut others) = (FxHashSet::default(), 0, Vec::new());
        while let Some(name) = pending.pop() {
            match self.data.get(name) {
                _ if !seen.insert(name) => {}
                Some((own, mentions)) => {
                    all = digest((all, own));
                    pending.extend(mentions.iter().map(String::as_str));
                    // Another scope may have a function of this name.
                    others.push(name.into());
                }
                None => others.push(name.into()),
            }
        }
        (all, others)
    }

    /// A digest of `text` without its spacing, and of the resources that it names.
    pub fn with_resources(&self, text: &str) -> u64 {
        let names =
            std::iter::successors(Some(Scanner::new(text)), |rest| rest.after("dense_resource")).skip(1);
        let blobs: Vec<_> = names.map(|name| self.resource(name)).collect();
        digest((Scanner::new(text).collect::<Vec<_>>(), blobs))
    }

    /// The lanes of `dense<...>` or `dense_resource<...>`, as a value of the vector, tensor or memref type `ty`.
    pub fn decoded(&self, attribute: &str, ty: Type) -> Option<Constant> {
        let ty = match ty.memory() {
            Some(memory) if memory.element.is_vector() => return None,
            Some(memory) => {
                Type::fixed(&memory.shape.iter().copied().collect::<Option<Vec<_>>>()?, memory.element)
            }
            None => ty,
        };
        let mut text = Scanner::new(attribute);
        let dense = match text.next()? {
            "dense" => attribute.to_owned(),
            // The first four bytes are the alignment. A resource does not pack lanes of less than a byte.
            "dense_resource" if ty.constant_width()? % 8 == 0 => {
                format!("dense<\"0x{}\">", self.resource(text)?.get(10..)?)
            }
            _ => return None,
        };
        let module = Module::parse(format!("%c = arith.constant {dense} : {ty}")).ok()?;
        match &*module.ir().ops.first()?.op {
            Op::Constant(constant @ (Constant::Splat(_) | Constant::Dense(_))) => Some(constant.clone()),
            _ => None,
        }
    }

    /// The resource that `<name>` refers to.
    fn resource(&self, name: Scanner) -> Option<&str> {
        let read = || {
            let text = self.module.map(Module::to_text).unwrap_or_default();
            let tokens: Vec<&str> =
                text.rfind("{-#").map_or(Vec::new(), |at| Scanner::new(&text[at..]).collect());
            let entries = tokens.windows(3).filter(|entry| entry[1] == ":" && entry[2].starts_with('"'));
            entries
                .map(|entry| (entry[0].trim_matches('"').into(), entry[2].trim_matches('"').into()))
                .collect()
        };
        self.resources.get_or_init(read).get(name.after("<")?.peek().trim_matches('"')).map(String::as_str)
    }
}
