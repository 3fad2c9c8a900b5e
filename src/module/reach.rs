//! Finds the regions that use values from above, in a module that is made op by op.

use crate::error::Error;
use crate::ir::{BlockId, Ir, OpId, RegionId, RegionTraits, Value};
use crate::limits;

/// For each region: how many are around it, and the least such depth of a value that is used in it.
#[derive(Clone, Debug)]
pub struct Reach(Vec<(u32, u32)>);

impl Default for Reach {
    fn default() -> Self {
        Reach(vec![(0, 0)])
    }
}

impl Reach {
    /// Gives `op` one more region, unless that would be too deep.
    pub fn add_region(&mut self, ir: &mut Ir, op: OpId, traits: RegionTraits) -> Result<RegionId, Error> {
        let depth = self.0[ir[ir[op].block].region.index()].0 + 1;
        let limits::Limit { what, most } = limits::REGION_DEPTH;
        if u64::from(depth) > most {
            return Err(Error::Limit { what, limit: most, span: None });
        }
        self.0.push((depth, depth));
        Ok(ir.add_region(Some(op), traits))
    }

    #[inline]
    pub fn note_use(&mut self, ir: &Ir, user: BlockId, value: Value) {
        let depth = self.0[ir[ir.home(value)].region.index()].0;
        let reach = &mut self.0[ir[user].region.index()].1;
        *reach = depth.min(*reach);
    }

    /// Lets each region capture that does so already, unless it `is_isolated`.
    pub fn settle(mut self, ir: &mut Ir, is_isolated: impl Fn(OpId, RegionId) -> bool) {
        // A region comes after the one around it.
        for region in (0..ir.regions.len()).map(RegionId::new).rev() {
            let ((depth, reach), Some(parent)) = (self.0[region.index()], ir[region].parent) else {
                continue;
            };
            ir[region].traits.captures |= reach < depth && !is_isolated(parent, region);
            let outer = &mut self.0[ir[ir[parent].block].region.index()].1;
            *outer = reach.min(*outer);
        }
    }
}
