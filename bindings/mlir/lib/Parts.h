// Splits a module of many functions into parts. They can be done side by side, and each stays in the cache.

#ifndef LANEFOLD_PARTS_H
#define LANEFOLD_PARTS_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace lanefold {

/// What one run of a mirror takes of the op that the pass runs on.
struct Part {
  /// Neighbours in its only block, or none for all that it holds.
  std::vector<mlir::Operation *> members;
  /// With the ops inside those.
  size_t opCount = 0;

  /// Whether it is worth several threads by itself.
  bool isLarge() const;
};

/// The parts do not depend on the number of threads.
std::vector<Part> split(mlir::Operation *root);

} // namespace lanefold

#endif
