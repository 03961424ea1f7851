#include "baseline/fallback.h"

#include <algorithm>

#include "base/flags.h"
#include "code/code.h"
#include "code/shared_code.h"

namespace ijen {

int16_t first_countdown() {
  return flags.UseInterpreter ? static_cast<int16_t>(std::min<int>(flags.BaselineThreshold, INT16_MAX)) : 0;
}

void withdraw_entry(Method& method, const void* entry) {
  const Code* baseline = method.extras().baseline;
  if (baseline == nullptr) method.countdown = first_countdown();
  method.entry.compare_exchange_strong(entry, baseline != nullptr ? baseline->start() : shared_entries.interpreter);
}

}  // namespace ijen
