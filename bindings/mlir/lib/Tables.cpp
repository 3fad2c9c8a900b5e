#include "Tables.h"

#include "Traits.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

namespace lanefold {

constexpr size_t mostTableBytes = 16 << 20;

template <typename T>
static T &slot(std::vector<T> &table, uint32_t handle) {
  if (table.size() <= handle)
    table.resize(handle + 1);
  return table[handle];
}

Kind::Kind(OperationName name, OpaqueProperties initial, DictionaryAttr attributes)
    : name(name), attributes(attributes) {
  if (int bytes = name.getOpPropertyByteSize()) {
    properties = std::make_unique<uint64_t[]>(llvm::divideCeil(bytes, sizeof(uint64_t)));
    name.initOpProperties(getProperties(), initial);
  }
}

Kind::~Kind() {
  if (properties)
    name.destroyOpProperties(getProperties());
}

// The command line may ask for large constants to be elided, which would make them all look equal.
Tables::Tables(MLIRContext *context)
    : mirror(lanefold_mirror_new()), printer(context, OpPrintingFlags().elideLargeElementsAttrs(INT64_MAX)) {}

bool Tables::isFull() const {
  size_t bytes = 0;
  OwnedError error(lanefold_mirror_table_bytes(getMirror(), &bytes));
  return error || bytes > mostTableBytes;
}

bool Tables::mayDeclareLayout(Operation *op) {
  return op->getNumRegions() > 0 && (symbolTable().mayBeOn(op->getName()) || isa<DataLayoutOpInterface>(op));
}

template <typename T>
LanefoldString Tables::print(T typeOrAttribute) {
  text.clear();
  llvm::raw_string_ostream stream(text);
  typeOrAttribute.print(stream, printer);
  return wrap(text);
}

LogicalResult Tables::addNewType(Type type, LanefoldType &handle, Location at) {
  if (failed(check(lanefold_mirror_add_type(getMirror(), print(type), &handle), at)))
    return failure();
  typeHandles[type] = handle;
  slot(types, handle) = type;
  return success();
}

LogicalResult Tables::addDictionary(Attribute attribute, bool isRead, LanefoldDictionary &handle,
                                    Location at) {
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(attribute);
  if (!attribute || (dictionary && dictionary.empty()))
    return success();
  if (!isRead || !dictionary)
    return check(lanefold_mirror_add_dictionary(getMirror(), wrap("{}"), &handle), at);
  handle = dictionaryHandles.lookup_or(dictionary, LANEFOLD_NONE);
  if (handle == LANEFOLD_NONE) {
    if (failed(check(lanefold_mirror_add_dictionary(getMirror(), print(dictionary), &handle), at)))
      return failure();
    dictionaryHandles[dictionary] = handle;
    slot(dictionaries, handle) = dictionary;
  }
  return success();
}

bool Tables::KindTraits::isEqual(const Probe &probe, const Kind *kind) {
  return kind != getEmptyKey() && kind != getTombstoneKey() && kind->hash == probe.hash &&
         kind->name == probe.op->getName() && kind->attributes == probe.op->getRawDictionaryAttrs() &&
         (!kind->getProperties() ||
          kind->name.compareOpProperties(kind->getProperties(), probe.op->getPropertiesStorage()));
}

const Kind *Tables::addKind(Operation *op, ArrayRef<LanefoldType> results) {
  unsigned hash = DenseMapInfo<std::pair<const void *, const void *>>::getHashValue(
      {op->getName().getAsOpaquePointer(), op->getRawDictionaryAttrs().getAsOpaquePointer()});
  Probe probe{op, op->getPropertiesStorageSize() ? hash ^ unsigned(op->hashProperties()) : hash};
  auto known = kindsOfOps.find_as(probe);
  return known != kindsOfOps.end() ? *known : addNewKind(probe, results);
}

LogicalResult Tables::addBareKind(OperationName name, LanefoldKind &handle, Location at) {
  LanefoldKind &known = bareKinds.try_emplace(name, LANEFOLD_NONE).first->second;
  LanefoldKindInfo info{wrap(name.getStringRef()), LANEFOLD_NONE, LANEFOLD_NONE};
  if (known == LANEFOLD_NONE && failed(check(lanefold_mirror_add_kind(getMirror(), &info, &known), at)))
    return failure();
  handle = known;
  return success();
}

const Kind *Tables::addNewKind(const Probe &probe, ArrayRef<LanefoldType> results) {
  Operation *op = probe.op;
  Location at = op->getLoc();
  auto kind = std::make_unique<Kind>(op->getName(), op->getPropertiesStorage(), op->getRawDictionaryAttrs());
  kind->hash = probe.hash;
  kind->mayBeTerminator = terminator().mayBeOn(kind->name);

  LanefoldKindInfo info{wrap(kind->name.getStringRef()), LANEFOLD_NONE, LANEFOLD_NONE};
  bool isRead = mayDeclareLayout(op);
  if (!isRead && failed(check(lanefold_mirror_reads_dictionaries(getMirror(), info.name, results.data(),
                                                                 results.size(), &isRead),
                              at)))
    return nullptr;
  Attribute properties = isRead && kind->getProperties() ? op->getPropertiesAsAttribute() : nullptr;
  if (failed(addDictionary(properties, isRead, info.properties, at)) ||
      failed(addDictionary(kind->attributes, isRead, info.attributes, at)) ||
      failed(check(lanefold_mirror_add_kind(getMirror(), &info, &kind->handle), at)))
    return nullptr;
  kindsOfOps.insert(kind.get());
  std::unique_ptr<Kind> &entry = slot(kinds, kind->handle);
  entry = std::move(kind);
  return entry.get();
}

LogicalResult Tables::parseType(LanefoldType handle, Location at) {
  Type &type = slot(types, handle);
  LanefoldString text;
  if (!type && succeeded(check(lanefold_mirror_type_text(getMirror(), handle, &text), at)))
    type = mlir::parseType(unwrap(text), at.getContext());
  return success(bool(type));
}

DictionaryAttr Tables::getDictionary(LanefoldDictionary handle, Location at) {
  if (handle == LANEFOLD_NONE)
    return DictionaryAttr::get(at.getContext());
  DictionaryAttr &dictionary = slot(dictionaries, handle);
  LanefoldString text;
  if (!dictionary && succeeded(check(lanefold_mirror_dictionary_text(getMirror(), handle, &text), at)))
    dictionary = cast_if_present<DictionaryAttr>(parseAttribute(unwrap(text), at.getContext()));
  return dictionary;
}

LogicalResult Tables::parseKind(LanefoldKind handle, Location at) {
  std::unique_ptr<Kind> &entry = slot(kinds, handle);
  LanefoldKindInfo info;
  if (entry || failed(check(lanefold_mirror_kind(getMirror(), handle, &info), at)))
    return success(bool(entry));
  auto name = RegisteredOperationName::lookup(unwrap(info.name), at.getContext());
  if (!name)
    return fail(at) << "it would make the op " << unwrap(info.name) << ", which is not registered";
  DictionaryAttr properties = getDictionary(info.properties, at),
                 attributes = getDictionary(info.attributes, at);
  if (!properties || !attributes)
    return failure();
  auto kind = std::make_unique<Kind>(*name, nullptr, attributes);
  auto refuse = [&] { return fail(at); };
  if (!properties.empty() &&
      failed(name->setOpPropertiesFromAttribute(*name, kind->getProperties(), properties, refuse)))
    return failure();
  entry = std::move(kind);
  return success();
}

} // namespace lanefold
