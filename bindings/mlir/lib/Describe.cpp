#include "Describe.h"

#include "Traits.h"

#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace lanefold {
namespace {

class Describer {
public:
  Describer(Tables &tables, Handles &handles)
      : tables(tables), mirror(tables.getMirror()), handles(handles) {}

  LogicalResult addRoot(Operation *root, const Part &part) {
    size_t count = part.opCount;
    values.reserve(count);
    handles.ops.reserve(2 * count);
    handles.values.reserve(2 * count);
    if (failed(check(lanefold_mirror_reserve(mirror, count), root->getLoc())))
      return failure();

    // Of the ops around it only the data layouts matter. Other threads may be changing the rest of what they
    // hold.
    SmallVector<Operation *> holders;
    for (Operation *op = root->getParentOp(); op; op = op->getParentOp())
      if (Tables::mayDeclareLayout(op))
        holders.push_back(op);
    handles.shellCount = holders.size() + 1;
    LanefoldBlock block = LANEFOLD_TOP_BLOCK;
    for (Operation *holder : llvm::reverse(holders))
      if (failed(enterShell(holder, block)))
        return failure();
    LanefoldOp handle;
    if (part.members.empty() ? failed(addShell(root, block, handle)) || failed(addRegions(root, handle))
                             : failed(enterShell(root, block)))
      return failure();
    for (Operation *member : part.members)
      if (failed(addOp(member, block)))
        return failure();
    return setAwaitedOperands();
  }

private:
  /// Adds the shell of `op` to `block`, which then becomes an empty block inside it that no edit will name.
  LogicalResult enterShell(Operation *op, LanefoldBlock &block) {
    LanefoldOp handle;
    LanefoldValue none;
    handles.blocks.push_back(nullptr);
    return failure(
        failed(addShell(op, block, handle)) ||
        failed(check(lanefold_mirror_add_region(mirror, handle, LANEFOLD_REGION_ISOLATED), op->getLoc())) ||
        failed(check(lanefold_mirror_add_block(mirror, handle, 0, nullptr, 0, &block, &none), op->getLoc())));
  }

  /// Adds an op without its operands and results, which lie outside the pass's reach.
  LogicalResult addShell(Operation *op, LanefoldBlock block, LanefoldOp &handle) {
    LanefoldKind kind;
    if (!Tables::mayDeclareLayout(op)) {
      if (failed(tables.addBareKind(op->getName(), kind, op->getLoc())))
        return failure();
    } else if (const Kind *full = tables.addKind(op, {})) {
      kind = full->handle;
    } else {
      return failure();
    }
    handles.ops.push_back(op);
    LanefoldValue none;
    return check(lanefold_mirror_add_op(mirror, block, kind, nullptr, 0, nullptr, 0, false, &handle, &none),
                 op->getLoc());
  }

  LogicalResult addOp(Operation *op, LanefoldBlock block) {
    types.clear();
    if (failed(tables.addTypes(op->getResults(), types, op->getLoc())))
      return failure();
    const Kind *kind = tables.addKind(op, types);
    if (!kind)
      return failure();
    scratch.clear();
    for (OpOperand &operand : op->getOpOperands()) {
      scratch.push_back(values.lookup_or(operand.get().getImpl(), LANEFOLD_NONE));
      if (scratch.back() == LANEFOLD_NONE)
        awaited.emplace_back(handles.ops.size(), scratch.size() - 1);
    }
    bool isPure =
        !types.empty() && op->getNumRegions() == 0 && !kind->mayBeTerminator && isMemoryEffectFree(op);
    LanefoldOp handle;
    LanefoldValue first;
    if (failed(check(lanefold_mirror_add_op(mirror, block, kind->handle, scratch.data(), scratch.size(),
                                            types.data(), types.size(), isPure, &handle, &first),
                     op->getLoc())))
      return failure();
    handles.ops.push_back(op);
    addValues(op->getResults(), first);
    return addRegions(op, handle);
  }

  template <typename Range>
  void addValues(Range range, LanefoldValue handle) {
    for (Value value : range) {
      values.try_emplace(value.getImpl(), handle++);
      handles.values.push_back(value);
    }
  }

  LogicalResult addRegions(Operation *op, LanefoldOp handle) {
    for (Region &region : op->getRegions()) {
      uint32_t flags = (isolatedFromAbove().isOn(op->getName()) ? LANEFOLD_REGION_ISOLATED : 0) |
                       (isolatedFromAbove().mayBeOn(op->getName()) ? 0 : LANEFOLD_REGION_OPEN) |
                       (mayBeGraphRegion(region) ? 0 : LANEFOLD_REGION_ORDERED);
      if (failed(check(lanefold_mirror_add_region(mirror, handle, flags), op->getLoc())) ||
          failed(addBlocks(region, handle)))
        return failure();
    }
    return success();
  }

  LogicalResult addBlocks(Region &region, LanefoldOp holder) {
    Location at = region.getLoc();
    llvm::SmallDenseMap<Block *, LanefoldBlock> blocks;
    for (Block &block : region) {
      types.clear();
      LanefoldValue first;
      if (failed(tables.addTypes(block.getArguments(), types, at)) ||
          failed(check(lanefold_mirror_add_block(mirror, holder, region.getRegionNumber(), types.data(),
                                                 types.size(), &blocks[&block], &first),
                       at)))
        return failure();
      handles.blocks.push_back(&block);
      addValues(block.getArguments(), first);
    }
    for (Block &block : region) {
      LanefoldBlock handle = blocks[&block];
      for (Operation &op : block)
        if (failed(addOp(&op, handle)))
          return failure();
      scratch.clear();
      for (Block *successor : block.getSuccessors())
        scratch.push_back(blocks[successor]);
      if (!scratch.empty() &&
          failed(check(lanefold_mirror_set_successors(mirror, handle, scratch.data(), scratch.size()), at)))
        return failure();
    }
    return success();
  }

  LogicalResult setAwaitedOperands() {
    for (auto [handle, index] : awaited) {
      Operation *op = handles.ops[handle];
      auto value = values.find(op->getOperand(index).getImpl());
      if (value == values.end())
        return fail(op->getLoc()) << "operand " << index
                                  << " is defined outside the op that the pass runs on";
      if (failed(check(lanefold_mirror_set_operand(mirror, handle, index, value->second), op->getLoc())))
        return failure();
    }
    return success();
  }

  Tables &tables;
  LanefoldMirror *mirror;
  Handles &handles;
  /// By address, whose hash keeps neighbours close.
  DenseMap<void *, LanefoldValue> values;
  /// The operands that come before their definitions.
  std::vector<std::pair<LanefoldOp, unsigned>> awaited;
  SmallVector<LanefoldType> types;
  SmallVector<uint32_t> scratch;
};

} // namespace

LogicalResult describe(Operation *root, const Part &part, Tables &tables, Handles &handles) {
  return Describer(tables, handles).addRoot(root, part);
}

} // namespace lanefold
