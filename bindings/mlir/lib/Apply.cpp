#include "Apply.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace lanefold {
namespace {

class Editor {
public:
  Editor(const Tables &tables, Handles &handles, Location at) : tables(tables), handles(handles), at(at) {}

  void make(const LanefoldEdit &edit) {
    switch (edit.tag) {
    case LanefoldEdit_AddOp:
      return addOp(edit.add_op);
    case LanefoldEdit_AddBlock:
      return addBlock(edit.add_block);
    case LanefoldEdit_SetOperand:
      return handles.ops[edit.set_operand.op]->setOperand(edit.set_operand.index,
                                                          getValue(edit.set_operand.value));
    case LanefoldEdit_Erase:
      return erase(edit.erase);
    case LanefoldEdit_AddArgument:
      return addArgument(*handles.blocks[edit.add_argument.block], edit.add_argument.ty,
                         edit.add_argument.like);
    case LanefoldEdit_MoveOp:
      handles.ops[edit.move_op.op]->remove();
      return insert(handles.ops[edit.move_op.op], edit.move_op.block, edit.move_op.after);
    case LanefoldEdit_MoveRegions:
      for (Region &region : handles.ops[edit.move_regions.to]->getRegions())
        region.takeBody(handles.ops[edit.move_regions.from]->getRegion(region.getRegionNumber()));
      return;
    case LanefoldEdit_EraseArgument: {
      auto argument = cast<BlockArgument>(handles.values[edit.erase_argument.value]);
      return argument.getOwner()->eraseArgument(argument.getArgNumber());
    }
    case LanefoldEdit_EraseBlock:
      return handles.blocks[edit.erase_block.block]->erase();
    }
  }

private:
  void addOp(const LanefoldEdit_AddOp_Body &edit) {
    const Kind &kind = tables.getKind(edit.kind);
    SmallVector<Value> operands;
    for (LanefoldValue operand : llvm::ArrayRef(edit.operands, edit.operand_count))
      operands.push_back(getValue(operand));
    SmallVector<Type> results;
    for (LanefoldType result : llvm::ArrayRef(edit.results, edit.result_count))
      results.push_back(tables.getType(result));
    SmallVector<Block *> successors;
    for (LanefoldBlock successor : llvm::ArrayRef(edit.successors, edit.successor_count))
      successors.push_back(handles.blocks[successor]);
    Operation *op = Operation::create(handles.ops[edit.like]->getLoc(), kind.name, results, operands,
                                      kind.attributes, kind.getProperties(), successors, edit.region_count);
    insert(op, edit.block, edit.after);
    handles.ops.push_back(op);
    llvm::append_range(handles.values, op->getResults());
  }

  void addBlock(const LanefoldEdit_AddBlock_Body &edit) {
    Block &block = handles.ops[edit.op]->getRegion(edit.region).emplaceBlock();
    handles.blocks.push_back(&block);
    for (size_t index = 0; index < edit.argument_count; ++index)
      addArgument(block, edit.arguments[index], edit.like[index]);
  }

  void addArgument(Block &block, LanefoldType type, LanefoldValue like) {
    handles.values.push_back(block.addArgument(tables.getType(type), handles.values[like].getLoc()));
  }

  void insert(Operation *op, LanefoldBlock into, LanefoldOp after) {
    Block *block = handles.blocks[into];
    auto place = after == LANEFOLD_NONE ? block->begin() : std::next(handles.ops[after]->getIterator());
    block->getOperations().insert(place, op);
  }

  void erase(const LanefoldEdit_Erase_Body &edit) {
    for (LanefoldOp op : llvm::ArrayRef(edit.ops, edit.op_count)) {
      handles.ops[op]->dropAllUses();
      handles.ops[op]->erase();
    }
  }

  Value getValue(LanefoldValue handle) {
    if (handle != LANEFOLD_NONE)
      return handles.values[handle];
    if (placeholders.args_empty())
      placeholders.addArgument(NoneType::get(at.getContext()), at);
    return placeholders.getArgument(0);
  }

  const Tables &tables;
  Handles &handles;
  Location at;
  /// Holds the value that stands in for an operand until that has been made.
  Block placeholders;
};

} // namespace

LogicalResult prepare(ArrayRef<LanefoldEdit> edits, Tables &tables, Location at) {
  auto hasTypes = [&](ArrayRef<LanefoldType> types) {
    return llvm::all_of(types, [&](LanefoldType type) { return succeeded(tables.parseType(type, at)); });
  };
  return success(llvm::all_of(edits, [&](const LanefoldEdit &edit) {
    switch (edit.tag) {
    case LanefoldEdit_AddOp:
      return succeeded(tables.parseKind(edit.add_op.kind, at)) &&
             hasTypes({edit.add_op.results, edit.add_op.result_count});
    case LanefoldEdit_AddBlock:
      return hasTypes({edit.add_block.arguments, edit.add_block.argument_count});
    case LanefoldEdit_AddArgument:
      return hasTypes(edit.add_argument.ty);
    default:
      return true;
    }
  }));
}

void apply(ArrayRef<LanefoldEdit> edits, const Tables &tables, Handles &handles, Location at) {
  Editor editor(tables, handles, at);
  for (const LanefoldEdit &edit : edits)
    editor.make(edit);
}

} // namespace lanefold
