// A compiler that links the static library, and checks what only such a program can see.

#include "lanefold/LanefoldPass.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <filesystem>

using namespace mlir;

#define EXPECT(condition)                                                                                    \
  if (!(condition))                                                                                          \
  llvm::report_fatal_error(Twine(__func__) + ": " #condition, false)

namespace {

struct Compiler {
  explicit Compiler(StringRef options = {},
                    MLIRContext::Threading threading = MLIRContext::Threading::DISABLED)
      : context(threading), passes(&context) {
    context.allowUnregisteredDialects();
    context.loadDialect<func::FuncDialect>();
    std::unique_ptr<Pass> pass = lanefold::createLanefoldPass(options);
    DialectRegistry dialects;
    pass->getDependentDialects(dialects);
    context.appendDialectRegistry(dialects);
    passes.addPass(std::move(pass));
  }

  OwningOpRef<ModuleOp> parse(StringRef text) {
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context, "kernel");
    EXPECT(module);
    return module;
  }

  MLIRContext context;
  PassManager passes;
};

/// Functions of six ops each, of which four stay.
std::string swaps(unsigned functions, unsigned symbol = 0) {
  std::string text;
  for (unsigned last = symbol + functions; symbol < last; ++symbol)
    text += llvm::formatv(R"(func.func @f{0}(%v: vector<2xf32>) -> f32 {{
      %sum = arith.addf %v, %v : vector<2xf32>
      %swapped = vector.shuffle %sum, %sum [1, 0] : vector<2xf32>, vector<2xf32>
      %lane = vector.extract %swapped[0] : f32 from vector<2xf32>
      "acme.sink"(%sum) : (vector<2xf32>) -> ()
      return %lane : f32
    })",
                          symbol);
  return text;
}

std::vector<Operation *> opsOf(ModuleOp module) {
  std::vector<Operation *> ops;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  return ops;
}

std::string textOf(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

void opsThatStayKeepTheirIdentity() {
  Compiler compiler;
  auto module = compiler.parse(swaps(1));
  std::vector<Operation *> before = opsOf(*module);
  EXPECT(succeeded(compiler.passes.run(*module)));
  std::vector<Operation *> after = opsOf(*module);
  EXPECT(after.size() == 6 && textOf(*module).find("vector.extract %0[1]") != std::string::npos);
  EXPECT(after[1] == before[1] && after[2] == before[2] && after[4] == before[5] && after[5] == before[6]);
}

void aFailureLeavesTheIRAsItWas() {
  Compiler compiler;
  std::string shape;
  for (int dimension = 0; dimension < 65; ++dimension)
    shape += "1x";
  // The functions before it make several parts.
  auto module = compiler.parse(swaps(600) + "\nfunc.func @deep() {\n\"acme.deep\"() : () -> vector<" + shape +
                               "f32>\nreturn\n}");
  std::string before = textOf(*module), message;
  ScopedDiagnosticHandler handler(&compiler.context, [&](Diagnostic &diagnostic) {
    llvm::raw_string_ostream(message) << diagnostic.getLocation() << " " << diagnostic;
  });
  EXPECT(failed(compiler.passes.run(*module)) && textOf(*module) == before);
  EXPECT(message == "loc(\"kernel\":3603:1) lanefold: the rank of a type is over the limit of 64");
  EXPECT(succeeded(compiler.passes.run(*compiler.parse(swaps(1)))));
}

void badOptionsFailTheRun() {
  for (StringRef options : {"target=z80", "speed=11"}) {
    Compiler compiler(options);
    std::string message;
    ScopedDiagnosticHandler handler(&compiler.context,
                                    [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
    EXPECT(failed(compiler.passes.run(*compiler.parse(swaps(1)))) &&
           StringRef(message).starts_with("lanefold: "));
  }
}

void noThreadStartsUnlessTheContextAllowsIt() {
  auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  Compiler serial;
  auto module = serial.parse(swaps(1200));
  EXPECT(succeeded(serial.passes.run(*module)) && threads() == 1);

  Compiler parallel({}, MLIRContext::Threading::ENABLED);
  auto same = parallel.parse(swaps(1200));
  EXPECT(succeeded(parallel.passes.run(*same)) && textOf(*same) == textOf(*module));
}

void partsAreCountedAsOneModule() {
  Compiler compiler("stats");
  std::string message;
  ScopedDiagnosticHandler handler(&compiler.context,
                                  [&](Diagnostic &diagnostic) { message = diagnostic.str(); });
  EXPECT(succeeded(compiler.passes.run(*compiler.parse(swaps(1000)))));
  EXPECT(message == "lanefold: ops 6001 -> 5001, moves 2000 -> 1000, budgets reached 0, recipe 1000");
}

/// It sees the Rust library's memory only in a build without mimalloc.
void memoryDoesNotGrow() {
  Compiler compiler;
  auto input = compiler.parse(swaps(1));
  auto usageAfter = [&](int runs) {
    for (int run = 0; run < runs; ++run) {
      OwningOpRef<ModuleOp> module = input->clone();
      EXPECT(succeeded(compiler.passes.run(*module)));
      if (run % 100 == 0) {
        Compiler other;
        EXPECT(succeeded(other.passes.run(*other.parse(swaps(1, run)))));
      }
    }
    return llvm::sys::Process::GetMallocUsage();
  };
  size_t early = usageAfter(200);
  EXPECT(usageAfter(3000) < early + 16 * 1024);
}

} // namespace

int main() {
  opsThatStayKeepTheirIdentity();
  aFailureLeavesTheIRAsItWas();
  badOptionsFailTheRun();
  partsAreCountedAsOneModule();
  memoryDoesNotGrow();
  noThreadStartsUnlessTheContextAllowsIt();
}
