// The strings, errors and objects of lanefold's C interface, in the terms of C++ and MLIR.

#ifndef LANEFOLD_SUPPORT_H
#define LANEFOLD_SUPPORT_H

#include "lanefold.h"

#include "mlir/IR/Diagnostics.h"

#include <memory>

namespace lanefold {

template <auto free>
struct Freer {
  template <typename T>
  void operator()(T *object) const {
    free(object);
  }
};

using OwnedError = std::unique_ptr<LanefoldError, Freer<lanefold_error_free>>;
using OwnedEdits = std::unique_ptr<LanefoldEdits, Freer<lanefold_edits_free>>;
using OwnedMirror = std::unique_ptr<LanefoldMirror, Freer<lanefold_mirror_free>>;

inline LanefoldString wrap(llvm::StringRef text) { return {text.data(), text.size()}; }
inline llvm::StringRef unwrap(LanefoldString text) { return {text.data, text.size}; }

inline mlir::InFlightDiagnostic fail(mlir::Location at) { return mlir::emitError(at) << "lanefold: "; }

/// Takes the result of a call, and reports it `at` a place if it is an error.
inline mlir::LogicalResult check(LanefoldError *result, mlir::Location at) {
  if (!result)
    return mlir::success();
  OwnedError error(result);
  return fail(at) << std::string(error->message);
}

} // namespace lanefold

#endif
