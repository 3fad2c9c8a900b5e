// Describes the IR to a mirror.

#ifndef LANEFOLD_DESCRIBE_H
#define LANEFOLD_DESCRIBE_H

#include "Parts.h"
#include "Tables.h"

namespace lanefold {

/// What the handles of one run stand for.
struct Handles {
  std::vector<mlir::Operation *> ops;
  /// The mirror's top block is none of ours.
  std::vector<mlir::Block *> blocks{nullptr};
  std::vector<mlir::Value> values;
  /// The first ops are the root and those around it, which each part has.
  size_t shellCount = 0;
};

/// Adds a `part` of the isolated op `root` to the empty mirror of `tables`. It changes no IR.
mlir::LogicalResult describe(mlir::Operation *root, const Part &part, Tables &tables, Handles &handles);

} // namespace lanefold

#endif
