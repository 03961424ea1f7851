#include "loading/loading_clock.h"

#include <utility>

#include "base/os.h"

namespace ijen {
namespace {

thread_local const LoadingClock* innermost_clock = nullptr;

}  // namespace

LoadingClock::LoadingClock(Name name)
    : outer_(std::exchange(innermost_clock, this)), name_(name.text()), start_(uptime_nanos()) {}
LoadingClock::~LoadingClock() { innermost_clock = outer_; }

const LoadingClock* LoadingClock::innermost() { return innermost_clock; }

int64_t LoadingClock::start_of(std::string_view name) {
  return innermost_clock != nullptr && innermost_clock->is_for(name) ? innermost_clock->start_ : uptime_nanos();
}

}  // namespace ijen
