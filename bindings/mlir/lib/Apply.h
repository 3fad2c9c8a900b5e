// Makes the edits of a run to the IR.

#ifndef LANEFOLD_APPLY_H
#define LANEFOLD_APPLY_H

#include "Describe.h"

namespace lanefold {

/// Does all of the edits that can fail, which changes no IR.
mlir::LogicalResult prepare(llvm::ArrayRef<LanefoldEdit> edits, Tables &tables, mlir::Location at);

/// Makes edits that have been prepared with these `tables`.
void apply(llvm::ArrayRef<LanefoldEdit> edits, const Tables &tables, Handles &handles, mlir::Location at);

} // namespace lanefold

#endif
