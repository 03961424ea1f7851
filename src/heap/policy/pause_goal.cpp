#include "heap/policy/pause_goal.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/bits.h"
#include "base/flags.h"
#include "heap/policy/algorithm.h"

namespace ijen::heap {
namespace {

// Of MaxGCPauseMillis. The rest is for the old generation's work, and for surprises.
constexpr double kLongestPart = 0.3, kCalmPart = 0.06;
constexpr double kLeastCalmNanos = 4e6;  // The scheduler alone holds up a thread as long.
// Eden outgrows its calm size for this share of the time, and stays larger while half as much is left to save.
constexpr double kWorthLongPauses = 0.1;
constexpr double kFewestDoublings = 0.5;  // An estimate of less is not trusted.
constexpr double kWeightOfPast = 0.6;
constexpr double kTellingWork = 1 * MiB;  // A pause with less says little of the speed of copying.

double share_of(size_t part, size_t whole) {
  return std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

double blended(double past, double now) { return past * kWeightOfPast + now * (1 - kWeightOfPast); }

}  // namespace

PauseGoal::PauseGoal() : goal_(static_cast<double>(flags.MaxGCPauseMillis) * 1e6) {
  if (!has_concurrent_cycles() && (algorithm() != Algorithm::Parallel || !flags.is_set(Flag::MaxGCPauseMillis)))
    goal_ = std::numeric_limits<double>::infinity();
  longest_part_ = has_concurrent_cycles() ? goal_ * kLongestPart : goal_;
  const bool aims_lower = algorithm() == Algorithm::G1 || algorithm() == Algorithm::Cms;
  calm_part_ = aims_lower ? std::min(std::max(goal_ * kCalmPart, kLeastCalmNanos), longest_part_) : longest_part_;
}

void PauseGoal::learn(double nanos, double period, size_t young_size, const YoungWork& work) {
  const double fixed = std::min(nanos, static_cast<double>(work.fixed_nanos));
  const double variable = nanos - fixed;
  // One slow pause is mostly chance, unless it is far over.
  const double cost = (variable + 1) / static_cast<double>(young_size + 1);
  nanos_per_young_byte_ = std::max(cost * kWeightOfPast, blended(nanos_per_young_byte_, cost));

  // Scanning a card costs about as much as copying half its bytes.
  const auto copying = static_cast<double>(work.survived), scanning = static_cast<double>(work.dirty_bytes) / 2;
  const double nanos_per_work = variable / (copying + scanning + 1);
  if (copying > kTellingWork) nanos_per_copied_byte_ = blended(nanos_per_copied_byte_, nanos_per_work);

  // Two pauses that became one would find the roots once. They would not copy what dies between them, and would scan
  // once the cards that are dirty in both.
  const double dying = 1 - share_of(work.survived_again + 1, work.former_survivors + 1);
  const double spared = fixed + nanos_per_work * (copying * dying + static_cast<double>(work.recurring_bytes) / 2);
  const double doublings = std::max(std::log2(2 - spared / (nanos + 1)), kFewestDoublings);
  saving_ = blended(saving_, spared / (2 * period + 1) / doublings);
  are_long_pauses_worthwhile_ = saving_ > (are_long_pauses_worthwhile_ ? kWorthLongPauses / 2 : kWorthLongPauses);
}

double PauseGoal::largest_young(size_t young_size) const {
  const double in_time = longest_part_ / nanos_per_young_byte_;
  if (saving_ > kWorthLongPauses || calm_part_ == longest_part_) return in_time;
  // The goal should also hold when a program turns to keeping all that it allocates.
  const double calm = std::min(calm_part_ / nanos_per_young_byte_, goal_ / nanos_per_copied_byte_);
  return std::min(in_time, are_long_pauses_worthwhile_ ? std::max(calm, static_cast<double>(young_size)) : calm);
}

}  // namespace ijen::heap
