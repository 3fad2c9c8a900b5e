// Makes the edits of a run to the IR.

#ifndef LANEFOLD_APPLY_H
#define LANEFOLD_APPLY_H

#include "Describe.h"

namespace lanefold {

/// Makes all of the edits, or fails and makes none.
mlir::LogicalResult apply(llvm::ArrayRef<LanefoldEdit> edits, Tables &tables, Handles &handles,
                          mlir::Location at);

} // namespace lanefold

#endif
