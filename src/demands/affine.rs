//! Which values the affine dialect takes as dimensions and as symbols. That depends on the ops that compute them.

use rustc_hash::FxHashMap;

use super::integer;
use crate::ir::{Def, Function, Op, OpId, Operation, RegionId, Type, Value};
use crate::module::Module;
use crate::text::Known;

/// What a value is good for in an affine map. A symbol is good for a dimension too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Neither,
    Dimension,
    Symbol,
}

/// Works out standings on demand, each once.
pub struct Standings<'m> {
    module: &'m Module,
    /// For each region: the innermost one around it that is an affine scope.
    scopes: FxHashMap<RegionId, RegionId>,
    /// For the values that are nested in their scope.
    known: FxHashMap<Value, Standing>,
}

impl<'m> Standings<'m> {
    pub fn new(module: &'m Module) -> Self {
        Standings { module, scopes: FxHashMap::default(), known: FxHashMap::default() }
    }

    /// The standing of `value` as an operand of `user`.
    pub fn of(&mut self, value: Value, user: OpId) -> Standing {
        let ir = self.module.ir();
        let scope = self.scope(ir[ir[user].block].region);
        let mut pending = vec![(value, false)];
        while let Some((value, has_operands)) = pending.pop() {
            if has_operands {
                let standing = self.nested(value, scope);
                self.known.insert(value, standing);
            } else if self.settled(value, scope).is_none() {
                // What it is on a cycle.
                self.known.insert(value, Standing::Neither);
                pending.push((value, true));
                pending.extend(ir.definer(value).iter().flat_map(|op| &op.operands).map(|&it| (it, false)));
            }
        }
        self.settled(value, scope).unwrap_or(Standing::Neither)
    }

    fn settled(&mut self, value: Value, scope: RegionId) -> Option<Standing> {
        let ir = self.module.ir();
        let region = ir[ir.home(value)].region;
        if ir[value].ty.is_some_and(|ty| ty != Type::index()) {
            Some(Standing::Neither)
        } else if region == scope || self.scope(region) != scope {
            Some(Standing::Symbol)
        } else {
            self.known.get(&value).copied()
        }
    }

    /// The standing of a value that is nested in `scope`, once those of its op's operands are settled.
    fn nested(&mut self, value: Value, scope: RegionId) -> Standing {
        let (module, ir) = (self.module, self.module.ir());
        let op = match ir[value].def {
            Def::Result(op) => op,
            Def::Argument(block) => {
                let counts = match ir[ir[block].region].parent.map(|op| module.op_name(op)) {
                    Some("affine.for") => ir[block].arguments[0] == value,
                    name => name == Some("affine.parallel"),
                };
                return if counts { Standing::Dimension } else { Standing::Neither };
            }
        };
        let operands = ir[op].operands.iter().filter_map(|&operand| self.settled(operand, scope));
        let least = operands.min().unwrap_or(Standing::Symbol);
        match module.op_name(op) {
            "affine.apply" | "affine.delinearize_index" | "affine.linearize_index" => least,
            "memref.dim" | "tensor.dim" => Standing::Symbol,
            _ if least == Standing::Symbol && self.is_pure(&ir[op]) => Standing::Symbol,
            _ => Standing::Neither,
        }
    }

    /// An unknown op counts as pure. If it is not, it is no valid operand before a run either.
    fn is_pure(&self, op: &Operation) -> bool {
        let Op::Lanewise(lanewise) = *op.op else { return op.regions.is_empty() };
        let divisor = || integer(self.module.ir(), op.operands[1]);
        match lanewise.function {
            Function::DivUI | Function::CeilDivUI => !matches!(divisor(), None | Some(0)),
            Function::DivSI | Function::CeilDivSI => !matches!(divisor(), None | Some(0 | -1)),
            _ => true,
        }
    }

    fn scope(&mut self, mut region: RegionId) -> RegionId {
        let (ir, mut inner) = (self.module.ir(), Vec::new());
        let scope = loop {
            if let Some(&scope) = self.scopes.get(&region) {
                break scope;
            }
            inner.push(region);
            match ir[region].parent {
                Some(op) if !is_scope(self.module.op_name(op)) => region = ir[ir[op].block].region,
                _ => break region,
            }
        };
        self.scopes.extend(inner.into_iter().map(|region| (region, scope)));
        scope
    }
}

fn is_scope(name: &str) -> bool {
    matches!(name, "module" | "builtin.module" | "gpu.launch") || Known::about(name).is_function
}
