#include "optimizer/builder/inlining_plan.h"

#include <algorithm>

namespace ijen {
namespace {

constexpr double kBudget = 6000;  // For all that is inlined.
// Larger code is slower in itself, so each unit of size must save this share of the code's time.
constexpr double kLeastShareSaved = 1e-5;
constexpr double kWidthForProfiling = 1.25;
// What finding the target of a virtual call might save.
constexpr double kDispatch = 20;
constexpr double kLeastBlindShare = 0.03;

template <class Measure>
double sum_over(CallContext& context, bool only_chosen, Measure measure) {
  double sum = measure(context.trial);
  context.for_each_callee([&](CallContext& callee) {
    if (callee.is_chosen || !only_chosen) sum += sum_over(callee, only_chosen, measure);
  });
  return sum;
}

// Size has a price. A callee is chosen if it saves more than it costs, together with the best choice of its own
// callees. So a call that gains nothing itself is still inlined if it leads to one that does. Gives that net gain.
double choose(CallContext& context, double price, double worth_of_dispatch) {
  const InliningTrial& trial = context.trial;
  double gain = trial.benefit + worth_of_dispatch * trial.blind_dispatches - price * trial.size;
  context.for_each_callee(
      [&](CallContext& callee) { gain += std::max(choose(callee, price, worth_of_dispatch), 0.0); });
  context.is_chosen = trial.is_inlined && gain > 0;
  return context.is_chosen ? gain : 0;
}

double work_of(CallContext& root) {
  return sum_over(root, false, [](const InliningTrial& trial) { return trial.work; });
}

}  // namespace

void forget_trial(CallContext& root) {
  root.trial = {};
  root.for_each_callee(forget_trial);
}

void plan_inlining(CallContext& root, bool is_for_profiling) {
  constexpr double kStep = 1.5;
  constexpr int kMostSteps = 40;
  const double width = is_for_profiling ? kWidthForProfiling : 1;
  const double most_size = root.trial.size + width * kBudget;
  double price = work_of(root) * kLeastShareSaved / width;
  for (int step = 0; step < kMostSteps; ++step) {
    choose(root, price, is_for_profiling ? kDispatch : 0);
    if (sum_over(root, true, [](const InliningTrial& trial) { return trial.size; }) <= most_size) return;
    price *= kStep;
  }
}

bool needs_more_profiling(CallContext& root) {
  const double dispatches = sum_over(root, true, [](const InliningTrial& trial) { return trial.blind_dispatches; });
  return dispatches * kDispatch > kLeastBlindShare * work_of(root);
}

}  // namespace ijen
