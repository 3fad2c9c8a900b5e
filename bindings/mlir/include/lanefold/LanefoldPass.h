// The `lanefold` pass, for compilers that link MLIR themselves.

#ifndef LANEFOLD_LANEFOLDPASS_H
#define LANEFOLD_LANEFOLDPASS_H

#include "llvm/ADT/StringRef.h"

#include <memory>

namespace mlir {
class Pass;
} // namespace mlir

namespace lanefold {

/// A pass that canonicalizes the vector ops inside any isolated op.
///
/// `options` are written as in a pipeline, such as "target=llvm unroll=16". If they are bad, the pass fails.
std::unique_ptr<mlir::Pass> createLanefoldPass(llvm::StringRef options = {});

/// Makes the name `lanefold` known to textual pipelines.
void registerLanefoldPass();

} // namespace lanefold

#endif
