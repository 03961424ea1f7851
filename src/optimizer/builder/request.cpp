#include "optimizer/builder/request.h"

#include "base/flags.h"
#include "code/compile_log.h"
#include "code/optimized_info.h"

namespace ijen {

std::string profiler_name_of(const OptimizeRequest& request) {
  if (!flags.PerfMap) return {};
  const bool is_osr = request.osr_bci != OptimizedInfo::kWholeMethod;
  return fmt::format("{} [{}]", code_name_of(*request.method), is_osr ? "loop" : "optimized");
}

}  // namespace ijen
