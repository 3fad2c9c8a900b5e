//! Cuts vector code into the registers of a CPU, before the e-graphs and after them.
//!
//! The moves, arithmetic, reductions, loads and stores of a block form *webs*. Each is read lane by lane, planned from
//! its users back, built of the CPU's own patterns, and ordered tile by tile. That code is taken if it is cheaper.

mod build;
mod butterflies;
mod choice;
mod code;
mod emit;
mod homes;
mod members;
mod network;
mod plan;
mod price;
mod runs;
mod schedule;
mod spills;
mod ways;
mod web;

use rustc_hash::FxHashSet;

use self::choice::Chooser;
use super::bug::Bug;
use super::caches::Memory;
use super::extract::Log;
use super::flow::{Addresses, Editor};
use super::islands::Touched;
use super::options::{Options, REGISTERS};
use super::program::loop_weight;
use super::targets::{Prices, Table};
use crate::ir::{Ir, OpId, Order};

pub use network::Networks;

/// The module as it is, and the target.
#[derive(Clone, Copy)]
struct Context<'a> {
    ir: &'a Ir,
    order: &'a Order,
    /// By value.
    uses: &'a [u32],
    prices: &'a Prices<'a>,
    table: &'a Table,
}

impl Context<'_> {
    fn weight(&self, op: OpId) -> u64 {
        loop_weight(self.order.loop_depth(self.ir[op].block))
    }
}

fn is_splat(mask: &[i64]) -> bool {
    mask.len() > 1 && mask.iter().all(|&it| it == mask[0])
}

/// The webs of one module that were found to be as good as they get, by their [digests](members::Members::digest).
#[derive(Default)]
pub struct Settled(FxHashSet<u64>);

pub fn cut(
    ir: &mut Ir,
    settled: &mut Settled,
    (options, memory): (&Options, &Memory),
    touched: &mut Touched,
    log: &mut Log,
) -> Result<(), Bug> {
    let Some(table) = options.cpu() else { return Ok(()) };
    let (order, prices) = (&Order::new(ir), &Prices::new(options.target, options.forbidden));
    let (mut uses, mut addresses, mut blocks) = (vec![0; ir.values.len()], Addresses::default(), Vec::new());
    for &op in &order.ops {
        ir[op].operands.iter().for_each(|value| uses[value.index()] += 1);
        addresses.visit(ir, op);

        // Outer blocks come first, so that what they define is there for what goes before a loop.
        blocks.extend((ir[ir[op].block].ops[0] == op).then_some(ir[op].block));
    }
    memory.lend_all(|graph, _, networks| {
        let (heads, store) = graph.tables_mut();
        let mut chooser =
            Chooser { context: Context { ir, order, uses: &uses, prices, table }, heads, store, networks };
        let mut chosen = Vec::new();
        for block in blocks {
            for web in members::webs((ir, order), &ir[block].ops, &mut addresses, (chooser.heads, prices)) {
                if settled.0.insert(web.digest(ir, &uses)) {
                    chosen.extend(chooser.choose(&web).map(|choice| (web, choice)));
                }
            }
        }
        let mut editor = Editor::new(ir, options, touched, log);
        for (web, (tiling, old)) in &chosen {
            let last = web.ops[web.ops.len() - 1].0;
            let weight = loop_weight(order.loop_depth(order.site(last).block));
            editor.note_rebuilt(REGISTERS, last, [*old, tiling.price].map(|price| price.total().per(weight)));
            emit::emit(&mut editor, order, heads, web, tiling)
                .ok_or_else(|| Bug::new(REGISTERS.name, "an access has lost its address"))?;
        }
        editor.finish();
        Ok(())
    })
}
