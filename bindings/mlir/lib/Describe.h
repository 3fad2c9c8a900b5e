// Describes the IR to a mirror.

#ifndef LANEFOLD_DESCRIBE_H
#define LANEFOLD_DESCRIBE_H

#include "Tables.h"

namespace lanefold {

/// What the handles of one run stand for.
struct Handles {
  std::vector<mlir::Operation *> ops;
  /// The mirror's top block is none of ours.
  std::vector<mlir::Block *> blocks{nullptr};
  std::vector<mlir::Value> values;
};

/// Adds all that the isolated op `root` holds to the empty mirror of `tables`. It changes no IR.
mlir::LogicalResult describe(mlir::Operation *root, Tables &tables, Handles &handles);

} // namespace lanefold

#endif
