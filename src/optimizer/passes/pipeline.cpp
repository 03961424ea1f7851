#include <unistd.h>

#include <algorithm>
#include <string_view>

#include "base/fatal.h"
#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "optimizer/ir/checker.h"
#include "optimizer/ir/text.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/timing.h"

namespace ijen::ir {
namespace {

// Several passes visit a block once for each loop that it is in.
constexpr int kDeepestLoop = 32;
constexpr int64_t kMostNanos = 2'000'000'000;
constexpr uint32_t kFewNodes = 5000;  // Not worth a look at the clock.

struct Pass {
  const char* name;
  void (*run)(Graph&);
  bool is_required = false;
};

constexpr Pass kPipeline[] = {
    {"dead-code", remove_dead_code},
    {"tidy", tidy_blocks},
    {"jump-threading", thread_jumps},
    {"value-numbering", number_values},
    {"dead-code", remove_dead_code},
    {"scalar-replacement", replace_scalars},
    {"allocation-sinking", sink_allocations},
    {"checkpoints", remove_checkpoints},
    {"scalar-replacement", replace_scalars},
    {"publications", remove_needless_publications},
    {"tidy", tidy_blocks},
    {"selects", make_selects},
    {"counters", find_rising_counters},
    {"hoisting", hoist_invariants},
    {"value-numbering", number_values},
    {"unswitching", unswitch_loops},
    {"forget-proofs", forget_proofs, true},
    {"dead-code", remove_dead_code},
    {"tidy", tidy_blocks},
    {"range-checks", remove_range_checks},
    {"dead-code", remove_dead_code},
    {"vectorizing", vectorize_loops},
    {"unrolling", unroll_loops},
    {"polls", remove_polls},
    {"addresses", lower_addresses},
    {"dead-code", remove_dead_code},
    {"tidy", tidy_blocks},
    {"implicit-null-checks", make_null_checks_implicit},
};

bool is_listed(const char* list, std::string_view name) {
  return list != nullptr && fmt::format(",{},", list).find(fmt::format(",{},", name)) != std::string::npos;
}

void inspect(const Graph& graph, const char* after) {
  if (is_listed(flags.PrintIR, after) || is_listed(flags.PrintIR, "all"))
    write_console(Console::Out, fmt::format("; after {}\n{}", after, to_text(graph)));
  if (!flags.VerifyIR) return;
  const std::string fault = check(graph);
  if (!fault.empty()) fatal("the IR is broken after {}: {}\n{}", after, fault, to_text(graph));
}

}  // namespace

const char* optimize(Graph& graph) {
  const int64_t deadline = thread_cpu_nanos(gettid(), CpuTime::UserAndSystem) + kMostNanos;
  graph.analyze();
  if (std::any_of(graph.loops.begin(), graph.loops.end(), [](const Loop& loop) { return loop.depth > kDeepestLoop; }))
    return "its loops are too deep";
  inspect(graph, "building");
  for (const Pass& pass : kPipeline) {
    if (!pass.is_required && is_listed(flags.DisablePasses, pass.name)) continue;
    const Timed timed(pass.name);
    pass.run(graph);
    inspect(graph, pass.name);
    if (graph.node_count() > kFewNodes && thread_cpu_nanos(gettid(), CpuTime::UserAndSystem) > deadline)
      return "it takes too long";
  }
  return nullptr;
}

}  // namespace ijen::ir
