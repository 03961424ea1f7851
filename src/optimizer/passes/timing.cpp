#include "optimizer/passes/timing.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/os.h"

namespace ijen::ir {
namespace {

struct Total {
  std::string_view step;
  int64_t runs;
  int64_t nanos;
};

Mutex<LockRank::Leaf> mutex;

std::vector<Total>& totals() {
  static auto* const all = new std::vector<Total>;
  return *all;
}

void print_totals() {
  const Locked locked(mutex);
  for (const Total& total : totals())
    write_console(Console::Out, fmt::format("{:24} {:7} runs {:9} us\n", total.step, total.runs, total.nanos / 1000));
}

}  // namespace

Timed::Timed(const char* step) : step_(step), start_(flags.TimePasses ? monotonic_nanos() : 0) {}

Timed::~Timed() {
  if (!flags.TimePasses) return;
  const Locked locked(mutex);
  if (totals().empty()) (void)std::atexit(print_totals);
  auto total = std::find_if(totals().begin(), totals().end(), [&](const Total& known) { return known.step == step_; });
  if (total == totals().end()) total = totals().insert(total, {step_, 0, 0});
  ++total->runs;
  total->nanos += monotonic_nanos() - start_;
}

}  // namespace ijen::ir
