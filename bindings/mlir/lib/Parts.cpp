#include "Parts.h"

#include "Traits.h"

#include "mlir/IR/Threading.h"

using namespace mlir;

namespace lanefold {

/// A part takes functions until it has this many ops.
constexpr size_t partOps = 1024;

static size_t countOps(Operation *root) {
  size_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

/// Whether nothing that is done in `op` can bear on its neighbours, or add to them.
static bool standsAlone(Operation &op) {
  return op.getNumOperands() == 0 && op.getNumResults() == 0 &&
         (op.getNumRegions() == 0 || isolatedFromAbove().isOn(op.getName()));
}

bool Part::isLarge() const { return opCount > 8 * partOps; }

std::vector<Part> split(Operation *root) {
  // A symbol table has one block.
  if (!symbolTable().isOn(root->getName()) || !llvm::all_of(root->getRegion(0).getOps(), standsAlone))
    return {{{}, countOps(root)}};
  auto members = llvm::to_vector(llvm::make_pointer_range(root->getRegion(0).getOps()));
  std::vector<size_t> counts(members.size());
  parallelFor(root->getContext(), 0, members.size(), [&](size_t at) { counts[at] = countOps(members[at]); });
  std::vector<Part> parts(1);
  for (auto [member, count] : llvm::zip(members, counts)) {
    if (parts.back().opCount >= partOps)
      parts.emplace_back();
    parts.back().members.push_back(member);
    parts.back().opCount += count;
  }
  return parts;
}

} // namespace lanefold
