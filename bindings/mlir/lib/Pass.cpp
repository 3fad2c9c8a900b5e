// The pass: its options, its statistics, and one run.

#include "lanefold/LanefoldPass.h"

#include "Apply.h"
#include "Traits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Pass/Pass.h"

#include <deque>
#include <map>
#include <mutex>

using namespace mlir;

namespace lanefold {
namespace {

/// The name and summary of each rule. A statistic needs them to end in a zero, and to last.
const std::vector<std::pair<std::string, std::string>> &getRules() {
  static const auto rules = [] {
    std::vector<std::pair<std::string, std::string>> all;
    for (LanefoldRuleInfo rule; (rule = lanefold_rule_info(all.size())).name.size > 0;)
      all.emplace_back(unwrap(rule.name), unwrap(rule.summary));
    return all;
  }();
  return rules;
}

/// A part, and what the mirror has made of it.
struct Run {
  Part part;
  const Tables *tables = nullptr;
  Handles handles;
  OwnedEdits result;

  ArrayRef<LanefoldEdit> getEdits() const { return {result->items, result->count}; }
  ArrayRef<LanefoldFired> getFired() const { return {result->report.fired, result->report.fired_count}; }
};

class LanefoldPass : public PassWrapper<LanefoldPass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LanefoldPass)

  explicit LanefoldPass(StringRef text = {}) {
    declareOptionsAndStatistics();
    auto remember = [&](const Twine &message) {
      badOptions = message.str();
      return failure();
    };
    (void)Pass::initializeOptions(text, remember);
  }

  /// The copies that run on other threads share what the canonicalizer remembers.
  LanefoldPass(const LanefoldPass &other)
      : PassWrapper(other), badOptions(other.badOptions), canonicalizer(other.canonicalizer) {
    declareOptionsAndStatistics();
  }

  StringRef getName() const override { return "Lanefold"; }
  StringRef getArgument() const override { return "lanefold"; }
  StringRef getDescription() const override { return "Canonicalize and fold vector ops in an e-graph"; }

  /// An op of any other dialect is made only where the input has one.
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, memref::MemRefDialect, ub::UBDialect, vector::VectorDialect>();
  }

  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)> refuse) override {
    if (failed(Pass::initializeOptions(text, refuse)))
      return failure();
    OwnedError error(makeCanonicalizer());
    return error ? refuse(error->message) : success();
  }

  LogicalResult initialize(MLIRContext *context) override {
    if (!badOptions.empty())
      return fail(UnknownLoc::get(context)) << StringRef(badOptions).trim();
    idleTables.clear();
    return check(makeCanonicalizer(), UnknownLoc::get(context));
  }

  void runOnOperation() override {
    bool hasFailed = failed(canonicalize(getOperation()));
    llvm::erase_if(idleTables, [&](const auto &tables) { return hasFailed || tables->isFull(); });
    if (hasFailed)
      signalPassFailure();
  }

private:
  void declareOptionsAndStatistics() {
    LanefoldOptionInfo info;
    for (size_t index = 0; (info = lanefold_option_info(index)).name.size > 0; ++index) {
      llvm::cl::desc summary(unwrap(info.summary));
      if (info.is_list)
        lists.emplace_back(*this, unwrap(info.name), summary);
      else
        options.emplace_back(*this, unwrap(info.name), summary, llvm::cl::ValueOptional,
                             llvm::cl::init(unwrap(info.default_value).str()));
    }
    for (const auto &[name, summary] : getRules())
      fired.try_emplace(name, this, name.c_str(), summary.c_str());
  }

  LanefoldError *makeCanonicalizer() {
    SmallVector<LanefoldOption> all;
    for (const Option<std::string> &option : options)
      all.push_back({wrap(option.ArgStr), wrap(option.getValue())});
    for (const ListOption<std::string> &list : lists)
      for (const std::string &item : list)
        all.push_back({wrap(list.ArgStr), wrap(item)});
    LanefoldCanonicalizer *made = nullptr;
    LanefoldError *error = lanefold_canonicalizer_new(all.data(), all.size(), &made);
    canonicalizer.reset(made, lanefold_canonicalizer_free);
    return error;
  }

  LogicalResult canonicalize(Operation *root) {
    // A pass manager runs passes on no other op.
    if (!isolatedFromAbove().mayBeOn(root->getName()))
      return fail(root->getLoc())
             << "it cannot see the traits of ops; build it with the compiler that built MLIR";
    std::vector<Run> runs;
    for (Part &part : split(root))
      runs.emplace_back().part = std::move(part);
    // No part is edited before all have succeeded.
    if (failed(failableParallelForEach(&getContext(), runs, [&](Run &run) { return findEdits(root, run); })))
      return failure();
    parallelForEach(&getContext(), runs,
                    [&](Run &run) { apply(run.getEdits(), *run.tables, run.handles, root->getLoc()); });
    if (llvm::all_of(runs, [](const Run &run) { return run.getEdits().empty(); }))
      markAllAnalysesPreserved();
    record(runs, root->getLoc());
    return success();
  }

  LogicalResult findEdits(Operation *root, Run &run) {
    std::unique_ptr<Tables> tables = takeTables();
    run.tables = tables.get();
    if (failed(describe(root, run.part, *tables, run.handles)))
      return failure();
    LanefoldEdits *result = nullptr;
    unsigned threads = run.part.isLarge() ? getContext().getNumThreads() : 1;
    if (LanefoldError *error =
            lanefold_mirror_run(tables->getMirror(), canonicalizer.get(), threads, &result))
      return check(error, (error->op == LANEFOLD_NONE ? root : run.handles.ops[error->op])->getLoc());
    run.result.reset(result);
    if (failed(prepare(run.getEdits(), *tables, root->getLoc())))
      return failure();
    std::lock_guard lock(idleTablesMutex);
    idleTables.push_back(std::move(tables));
    return success();
  }

  std::unique_ptr<Tables> takeTables() {
    std::lock_guard lock(idleTablesMutex);
    return idleTables.empty() ? std::make_unique<Tables>(&getContext()) : idleTables.pop_back_val();
  }

  void record(ArrayRef<Run> runs, Location at) {
    for (const Run &run : runs)
      for (auto [rule, times] : run.getFired())
        if (auto statistic = fired.find(unwrap(rule)); statistic != fired.end())
          statistic->second += times;
    if (showsStatistics)
      remarkOn(runs, at);
  }

  static void remarkOn(ArrayRef<Run> runs, Location at) {
    auto total = [&](size_t LanefoldReport::*count) {
      return llvm::sum_of(llvm::map_range(runs, [&](const Run &run) { return run.result->report.*count; }));
    };
    size_t repeated = (runs.size() - 1) * runs.front().handles.shellCount;
    InFlightDiagnostic remark = emitRemark(at);
    remark << "lanefold: ops " << total(&LanefoldReport::ops_before) - repeated << " -> "
           << total(&LanefoldReport::ops_after) - repeated << ", moves "
           << total(&LanefoldReport::moves_before) << " -> " << total(&LanefoldReport::moves_after)
           << ", budgets reached " << total(&LanefoldReport::budgets_reached);
    std::map<StringRef, size_t> rules;
    for (const Run &run : runs)
      for (auto [rule, times] : run.getFired())
        rules[unwrap(rule)] += times;
    for (auto [rule, times] : rules)
      remark << ", " << rule << " " << times;
  }

  std::deque<Option<std::string>> options;
  std::deque<ListOption<std::string>> lists;
  Option<bool> showsStatistics{*this, "stats",
                               llvm::cl::desc("Tell ops before and after, and rules fired, in a remark")};
  llvm::StringMap<Statistic> fired;
  /// Why the options that it was created with were refused, which only a run can report.
  std::string badOptions;
  std::shared_ptr<LanefoldCanonicalizer> canonicalizer;
  /// As many as there have been parts at once.
  SmallVector<std::unique_ptr<Tables>> idleTables;
  std::mutex idleTablesMutex;
};

} // namespace

std::unique_ptr<Pass> createLanefoldPass(StringRef options) {
  return std::make_unique<LanefoldPass>(options);
}

void registerLanefoldPass() { PassRegistration<LanefoldPass>(); }

} // namespace lanefold
