// Translates types, dictionaries and kinds of op between MLIR and a mirror, each distinct one once.

#ifndef LANEFOLD_TABLES_H
#define LANEFOLD_TABLES_H

#include "Support.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Operation.h"

#include <vector>

namespace lanefold {

/// The name and attributes of an op.
class Kind {
public:
  /// Without `initial` properties, it has the default ones.
  Kind(mlir::OperationName name, mlir::OpaqueProperties initial, mlir::DictionaryAttr attributes);
  Kind(const Kind &) = delete;
  ~Kind();

  mlir::OpaqueProperties getProperties() const { return properties.get(); }

  const mlir::OperationName name;
  const mlir::DictionaryAttr attributes;
  LanefoldKind handle = LANEFOLD_NONE;
  bool mayBeTerminator = true;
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

  /// Appends the handles of the types of some values.
  template <typename Values>
  mlir::LogicalResult addTypes(Values values, llvm::SmallVectorImpl<LanefoldType> &handles,
                               mlir::Location at) {
    for (mlir::Value value : values) {
      handles.push_back(typeHandles.lookup_or(value.getType(), LANEFOLD_NONE));
      if (handles.back() == LANEFOLD_NONE && mlir::failed(addNewType(value.getType(), handles.back(), at)))
        return mlir::failure();
    }
    return mlir::success();
  }
  /// Null is a failure. Only the first op of a kind is asked for its `results`.
  const Kind *addKind(mlir::Operation *op, llvm::ArrayRef<LanefoldType> results);
  /// The kind of this name that has no attributes.
  mlir::LogicalResult addBareKind(mlir::OperationName name, LanefoldKind &handle, mlir::Location at);

  /// Learns a handle that a run may have added.
  mlir::LogicalResult parseType(LanefoldType handle, mlir::Location at);
  mlir::LogicalResult parseKind(LanefoldKind handle, mlir::Location at);

  /// Of a handle that has been added or parsed.
  mlir::Type getType(LanefoldType handle) const { return types[handle]; }
  const Kind &getKind(LanefoldKind handle) const { return *kinds[handle]; }

private:
  /// An op, to look up its kind by.
  struct Probe {
    mlir::Operation *op;
    unsigned hash;
  };

  struct KindTraits : llvm::DenseMapInfo<Kind *> {
    using llvm::DenseMapInfo<Kind *>::isEqual;
    static unsigned getHashValue(const Kind *kind) { return kind->hash; }
    static unsigned getHashValue(const Probe &probe) { return probe.hash; }
    static bool isEqual(const Probe &probe, const Kind *kind);
  };

  mlir::LogicalResult addNewType(mlir::Type type, LanefoldType &handle, mlir::Location at);
  const Kind *addNewKind(const Probe &probe, llvm::ArrayRef<LanefoldType> results);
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
  llvm::DenseMap<mlir::OperationName, LanefoldKind> bareKinds;
  llvm::DenseSet<Kind *, KindTraits> kindsOfOps;

  /// By handle. An entry is null until it is needed.
  std::vector<mlir::Type> types;
  std::vector<mlir::DictionaryAttr> dictionaries;
  std::vector<std::unique_ptr<Kind>> kinds;
};

} // namespace lanefold

#endif
