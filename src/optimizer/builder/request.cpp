#include "optimizer/builder/request.h"

#include "base/flags.h"
#include "code/compile_log.h"

namespace ijen {

std::string profiler_name_of(const OptimizeRequest& request) {
  if (!flags.PerfMap) return {};
  return fmt::format("{} [{}]", code_name_of(*request.method), request.is_osr() ? "loop" : "optimized");
}

}  // namespace ijen
