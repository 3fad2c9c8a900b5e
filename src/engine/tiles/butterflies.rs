//! Pairs of instructions that together rearrange all lanes of two registers. A transpose is a few layers of them.

use crate::engine::targets::{Cost, Pick, Picks, Table, filled};

pub struct Butterfly {
    pub masks: [Picks; 2],
    pub costs: [Cost; 2],
}

impl Butterfly {
    /// Those that `table` has for registers of so many `lanes`, the cheapest first. Within each span, they interleave
    /// units of some lanes, or part them.
    pub fn all(table: &Table, lanes: usize) -> Vec<Butterfly> {
        let powers = |below: usize| (0..below.ilog2()).map(|power| 1 << power);
        let mut all = Vec::new();
        for (unit, span) in
            powers(lanes).flat_map(|unit| powers(lanes / unit).rev().map(move |it| (unit, 2 * it * unit)))
        {
            let units = span / unit;
            let zip = |half: usize, at: usize| (at % 2, half * units / 2 + at / 2);
            let unzip = |half: usize, at: usize| (2 * at / units, (2 * at + half) % units);
            let ways: [&dyn Fn(usize, usize) -> (usize, usize); 2] = [&zip, &unzip];
            // With two units, the two are the same.
            for way in &ways[..if units > 2 { 2 } else { 1 }] {
                let masks = [0, 1].map(|half| {
                    let pick = |lane: usize| {
                        let (source, from) = way(half, lane % span / unit);
                        Pick::new(source, lane - lane % span + from * unit + lane % unit)
                    };
                    (0..lanes).map(pick).collect::<Picks>()
                });
                if let [Some(first), Some(second)] = masks.each_ref().map(|mask| table.instruction(mask)) {
                    all.push(Butterfly { masks, costs: [first, second] });
                }
            }
        }
        all.sort_by_key(|it| it.costs[0] + it.costs[1]);
        all
    }

    /// The two registers from which it gives these, or just one of them.
    pub fn operands(&self, results: [Option<&Picks>; 2]) -> [Picks; 2] {
        let mut operands = [0, 1].map(|_| Picks::from_elem(Pick::HOLE, self.masks[0].len()));
        for (mask, result) in self.masks.iter().zip(results) {
            for (at, pick) in result.into_iter().flat_map(|result| filled(result)) {
                operands[usize::from(mask[at].source)][usize::from(mask[at].at)] = pick;
            }
        }
        operands
    }
}
