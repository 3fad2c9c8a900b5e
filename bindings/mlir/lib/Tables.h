// Translates types, dictionaries and kinds of op between MLIR and a mirror, each distinct one once.

#ifndef LANEFOLD_TABLES_H
#define LANEFOLD_TABLES_H

#include "Support.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Operation.h"

#include <vector>

namespace lanefold {

/// All of an op but its operands, regions, successors and location.
class Kind {
public:
  /// Without `initial` properties, it has the default ones.
  Kind(mlir::OperationName name, mlir::OpaqueProperties initial, mlir::DictionaryAttr attributes);
  Kind(const Kind &) = delete;
  ~Kind();

  mlir::OpaqueProperties getProperties() const { return properties.get(); }

  const mlir::OperationName name;
  const mlir::DictionaryAttr attributes;
  llvm::SmallVector<mlir::Type, 2> operands;
  llvm::SmallVector<mlir::Type, 1> results;
  LanefoldKind handle = LANEFOLD_NONE;
  bool isModelled = false;
  unsigned hash = 0;

private:
  /// Null if such ops have none. MLIR aligns them to a word too.
  std::unique_ptr<uint64_t[]> properties;
};

/// A mirror, and what its handles stand for in one context. Each failure has been reported as a diagnostic.
class Tables {
public:
  explicit Tables(mlir::MLIRContext *context);

  LanefoldMirror *getMirror() const { return mirror.get(); }

  /// Whether a pass should start afresh, so that its memory stays bounded.
  bool isFull() const;

  /// Whether the attributes of `op` can declare a data layout for the ops inside it.
  static bool mayDeclareLayout(mlir::Operation *op);

  mlir::LogicalResult addTypes(mlir::TypeRange types, llvm::SmallVectorImpl<LanefoldType> &handles,
                               mlir::Location at);
  /// The kind of `op`, as if it had these operands and results. Null is a failure.
  const Kind *addKind(mlir::Operation *op, mlir::OperandRange operands, mlir::ResultRange results);

  /// Null is a failure. Only the first call for a handle can fail.
  mlir::Type getType(LanefoldType handle, mlir::Location at);
  const Kind *getKind(LanefoldKind handle, mlir::Location at);

private:
  /// An op, to look up its kind by.
  struct Probe {
    mlir::Operation *op;
    mlir::OperandRange operands;
    mlir::ResultRange results;
    unsigned hash;
  };

  struct KindTraits : llvm::DenseMapInfo<Kind *> {
    using llvm::DenseMapInfo<Kind *>::isEqual;
    static unsigned getHashValue(const Kind *kind) { return kind->hash; }
    static unsigned getHashValue(const Probe &probe) { return probe.hash; }
    static bool isEqual(const Probe &probe, const Kind *kind);
  };

  const Kind *addNewKind(const Probe &probe);
  mlir::LogicalResult addDictionary(mlir::Attribute attribute, bool isRead, LanefoldDictionary &handle,
                                    mlir::Location at);
  mlir::DictionaryAttr getDictionary(LanefoldDictionary handle, mlir::Location at);

  /// Valid until the next call.
  template <typename T>
  LanefoldString print(T typeOrAttribute);

  OwnedMirror mirror;
  /// One for all, so that distinct attributes keep distinct numbers.
  mlir::AsmState printer;
  std::string text;

  llvm::DenseMap<mlir::Type, LanefoldType> typeHandles;
  llvm::DenseMap<mlir::Attribute, LanefoldDictionary> dictionaryHandles;
  llvm::DenseSet<Kind *, KindTraits> kindsOfOps;

  /// By handle. An entry is null until it is needed.
  std::vector<mlir::Type> types;
  std::vector<mlir::DictionaryAttr> dictionaries;
  std::vector<std::unique_ptr<Kind>> kinds;
};

} // namespace lanefold

#endif
