// The pass: its options, its statistics, and one run.

#include "lanefold/LanefoldPass.h"

#include "Apply.h"
#include "Traits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

#include <deque>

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
    tables.reset();
    return check(makeCanonicalizer(), UnknownLoc::get(context));
  }

  void runOnOperation() override {
    if (!tables)
      tables.emplace(&getContext());
    bool hasFailed = failed(canonicalize(getOperation()));
    if (hasFailed || tables->isFull())
      tables.reset();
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
    Handles handles;
    if (failed(describe(root, *tables, handles)))
      return failure();
    LanefoldEdits *result = nullptr;
    unsigned threads = getContext().getNumThreads();
    if (LanefoldError *error =
            lanefold_mirror_run(tables->getMirror(), canonicalizer.get(), threads, &result))
      return check(error, (error->op == LANEFOLD_NONE ? root : handles.ops[error->op])->getLoc());
    OwnedEdits edits(result);
    if (failed(apply({edits->items, edits->count}, *tables, handles, root->getLoc())))
      return failure();
    if (edits->count == 0)
      markAllAnalysesPreserved();
    record(edits->report, root->getLoc());
    return success();
  }

  void record(const LanefoldReport &report, Location at) {
    llvm::ArrayRef rules(report.fired, report.fired_count);
    for (auto [rule, times] : rules)
      if (auto statistic = fired.find(unwrap(rule)); statistic != fired.end())
        statistic->second += times;
    if (!showsStatistics)
      return;
    InFlightDiagnostic remark = emitRemark(at)
                                << "lanefold: ops " << report.ops_before << " -> " << report.ops_after
                                << ", moves " << report.moves_before << " -> " << report.moves_after
                                << ", budgets reached " << report.budgets_reached;
    for (auto [rule, times] : rules)
      remark << ", " << unwrap(rule) << " " << times;
  }

  std::deque<Option<std::string>> options;
  std::deque<ListOption<std::string>> lists;
  Option<bool> showsStatistics{*this, "stats",
                               llvm::cl::desc("Tell ops before and after, and rules fired, in a remark")};
  llvm::StringMap<Statistic> fired;
  /// Why the options that it was created with were refused, which only a run can report.
  std::string badOptions;
  std::shared_ptr<LanefoldCanonicalizer> canonicalizer;
  std::optional<Tables> tables;
};

} // namespace

std::unique_ptr<Pass> createLanefoldPass(StringRef options) {
  return std::make_unique<LanefoldPass>(options);
}

void registerLanefoldPass() { PassRegistration<LanefoldPass>(); }

} // namespace lanefold
