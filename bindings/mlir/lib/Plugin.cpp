// The entry point for `mlir-opt --load-pass-plugin`.

#include "lanefold.h"
#include "lanefold/LanefoldPass.h"

#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Lanefold", lanefold_version(), lanefold::registerLanefoldPass};
}
