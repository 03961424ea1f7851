#include "optimizer/passes/pipeline.h"

#include <unistd.h>

#include <algorithm>
#include <string_view>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "optimizer/escape/escape_analysis.h"
#include "optimizer/ir/checker.h"
#include "optimizer/ir/text.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/timing.h"

namespace ijen::ir {
namespace {

// For a pass that does not tell whether it has changed anything.
template <void (*kRun)(Graph&)>
bool always(Graph& graph) {
  kRun(graph);
  return true;
}

constexpr Pass kDeadCode{"dead-code", always<remove_dead_code>};
constexpr Pass kTidy{"tidy", always<tidy_blocks>};
constexpr Pass kJumpThreading{"jump-threading", always<thread_jumps>};
constexpr Pass kValueNumbering{"value-numbering", always<number_values>};
constexpr Pass kScalarReplacement{"scalar-replacement", replace_scalars};
constexpr Pass kDuplication{"duplication", duplicate_merges};
constexpr Pass kLockCoarsening{"lock-coarsening", always<coarsen_locks>};
constexpr Pass kCheckpoints{"checkpoints", always<remove_checkpoints>};
constexpr Pass kPublications{"publications", always<remove_needless_publications>};
constexpr Pass kSelects{"selects", make_selects};
constexpr Pass kCounters{"counters", always<find_rising_counters>};
constexpr Pass kHoisting{"hoisting", always<hoist_invariants>};
constexpr Pass kExitTests{"exit-tests", always<rewrite_exit_tests>};
constexpr Pass kShortLoops{"short-loops", unroll_short_loops};
constexpr Pass kObjectPeeling{"object-peeling", peel_for_objects};
constexpr Pass kPeeling{"peeling", peel_loop};
constexpr Pass kUnswitching{"unswitching", unswitch_loop};
constexpr Pass kForgetProofs{.name = "forget-proofs", .run = always<forget_proofs>, .is_required = true};
constexpr Pass kVectorBoxes{.name = "vector-boxes", .run = lower_vector_boxes, .is_required = true};
constexpr Pass kRangeChecks{"range-checks", remove_range_checks};
constexpr Pass kEmptyLoops{"empty-loops", remove_empty_loops};
constexpr Pass kVectorizing{"vectorizing", vectorize_loops};
constexpr Pass kUnrolling{"unrolling", unroll_loops};
constexpr Pass kPolls{"polls", always<remove_polls>};
constexpr Pass kAddresses{"addresses", always<lower_addresses>};
constexpr Pass kImplicitNullChecks{"implicit-null-checks", always<make_null_checks_implicit>};

// If the pass changes the graph, its clean-up follows, and then it is tried again, up to `most_runs` times in all.
struct Step {
  const Pass* pass;
  std::span<const Pass* const> clean_up = {};
  int most_runs = 1;
};

constexpr const Pass* kAfterScalarReplacement[] = {&kDeadCode, &kValueNumbering, &kDeadCode};
constexpr const Pass* kAfterDuplication[] = {&kDeadCode,          &kValueNumbering, &kDeadCode,       &kTidy,
                                             &kScalarReplacement, &kDeadCode,       &kValueNumbering, &kDeadCode};
constexpr const Pass* kAfterShortLoops[] = {&kDeadCode, &kValueNumbering, &kDeadCode,
                                            &kTidy,     &kValueNumbering, &kDeadCode};
constexpr const Pass* kAfterSelects[] = {&kTidy};
constexpr const Pass* kAfterCopyingLoop[] = {&kDeadCode, &kValueNumbering, &kDeadCode,
                                             &kTidy,     &kHoisting,       &kValueNumbering};
constexpr const Pass* kAfterRangeChecks[] = {&kDeadCode};
constexpr const Pass* kAfterEmptyLoops[] = {&kValueNumbering, &kDeadCode, &kTidy};
constexpr const Pass* kAfterMainLoops[] = {&kValueNumbering};

constexpr Step kPipeline[] = {
    {&kDeadCode},
    {&kTidy},
    {&kJumpThreading},
    {&kValueNumbering},
    {&kDeadCode},

    // Objects.
    {&kShortLoops, kAfterShortLoops, 2},
    {&kObjectPeeling, kAfterScalarReplacement, 4},
    {&kScalarReplacement, kAfterScalarReplacement, 3},
    {&kDuplication, kAfterDuplication, 2},
    {&kCheckpoints},
    {&kDeadCode},
    {&kPublications},
    {&kTidy},

    // Moving nodes, which takes the proofs.
    {&kSelects, kAfterSelects},
    {&kHoisting},
    {&kExitTests},
    {&kCounters},
    {&kValueNumbering},
    {&kPeeling, kAfterCopyingLoop, 3},
    {&kUnswitching, kAfterCopyingLoop, 6},
    {&kForgetProofs},
    {&kDeadCode},
    {&kTidy},

    {&kVectorBoxes},
    // Counted loops.
    {&kRangeChecks, kAfterRangeChecks},
    {&kEmptyLoops, kAfterEmptyLoops, 3},
    {&kVectorizing, kAfterMainLoops},
    {&kUnrolling, kAfterMainLoops},
    {&kPolls},

    // Getting ready for the back end.
    {&kAddresses},
    {&kDeadCode},
    {&kTidy},
    {&kLockCoarsening},
    {&kImplicitNullChecks},
};

// Several passes visit a block once for each loop that it is in.
constexpr int kDeepestLoop = 32;

bool is_listed(const char* list, std::string_view name) {
  return list != nullptr && fmt::format(",{},", list).find(fmt::format(",{},", name)) != std::string::npos;
}

void inspect(const Graph& graph, const char* after) {
  if (prints_ir_after(after)) write_console(Console::Out, fmt::format("; after {}\n{}", after, to_text(graph)));
  if (!flags.VerifyIR) return;
  const std::string fault = check(graph);
  if (!fault.empty()) fatal("the IR is broken after {}: {}\n{}", after, fault, to_text(graph));
}

bool run_pass(const Pass& pass, Graph& graph) {
  if (!pass.is_required && is_listed(flags.DisablePasses, pass.name)) return false;
  const Timed timed(pass.name);
  const bool has_changed = pass.run(graph);
  inspect(graph, pass.name);
  return has_changed;
}

void run_step(const Step& step, Graph& graph) {
  for (int run = 0; run < step.most_runs; ++run) {
    const bool has_changed = run_pass(*step.pass, graph);
    if (!has_changed) return;
    for (const Pass* pass : step.clean_up) run_pass(*pass, graph);
  }
}

}  // namespace

std::vector<const Pass*> all_passes() {
  std::vector<const Pass*> passes;
  auto add = [&](const Pass* pass) {
    if (std::ranges::find(passes, pass) == passes.end()) passes.push_back(pass);
  };
  for (const Step& step : kPipeline) {
    add(step.pass);
    std::ranges::for_each(step.clean_up, add);
  }
  return passes;
}

bool prints_ir_after(std::string_view step) {
  return is_listed(flags.PrintIR, step) || is_listed(flags.PrintIR, "all");
}

const char* optimize(Graph& graph) {
  graph.analyze();
  if (std::ranges::any_of(graph.loops, [](const Loop& loop) { return loop.depth > kDeepestLoop; }))
    return "its loops are too deep";
  inspect(graph, "building");
  for (const Step& step : kPipeline) {
    run_step(step, graph);
    if (const char* overdraft = graph.budget.overdraft()) return overdraft;
  }
  return nullptr;
}

}  // namespace ijen::ir
