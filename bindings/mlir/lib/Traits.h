// Asks for the traits of an op, whichever compiler has built MLIR.
//
// MLIR tells traits apart by their C++ names, which GCC and Clang spell differently. So in code that GCC has
// compiled, `Operation::hasTrait` is false for all ops of an MLIR that Clang has, such as Debian's.

#ifndef LANEFOLD_TRAITS_H
#define LANEFOLD_TRAITS_H

#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"

#include <array>

namespace lanefold {

class Trait : mlir::detail::FallbackTypeIDResolver {
public:
  template <template <typename> class Class>
  static const Trait &get() {
    static const Trait trait(mlir::TypeID::get<Class>(), llvm::getTypeName<Class<void>>().split('<').first);
    return trait;
  }

  bool isOn(mlir::OperationName op) const {
    return llvm::any_of(spellings, [&](mlir::TypeID id) { return op.hasTrait(id); });
  }
  bool mayBeOn(mlir::OperationName op) const { return !op.isRegistered() || isOn(op); }

private:
  Trait(mlir::TypeID own, llvm::StringRef name)
      : byClang((name + "<Empty>").str()), byGCC((name + "<mlir::TypeID::get<" + name + ">()::Empty>").str()),
        spellings{own, registerImplicitTypeID(byClang), registerImplicitTypeID(byGCC)} {}

  /// MLIR's registry keeps views of these.
  std::string byClang, byGCC;
  std::array<mlir::TypeID, 3> spellings;
};

inline const Trait &isolatedFromAbove() { return Trait::get<mlir::OpTrait::IsIsolatedFromAbove>(); }
inline const Trait &symbolTable() { return Trait::get<mlir::OpTrait::SymbolTable>(); }
inline const Trait &terminator() { return Trait::get<mlir::OpTrait::IsTerminator>(); }

} // namespace lanefold

#endif
