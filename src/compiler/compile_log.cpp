#include "compiler/compile_log.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "code/optimized_info.h"

namespace ijen {
namespace {

// In HotSpot's columns, with its numbers for the tiers that are most like these.
void print_line(const Method& method, int level, Bci osr_bci, std::string_view remark) {
  static std::atomic<int> count = 0;
  const bool is_osr = osr_bci != OptimizedInfo::kWholeMethod;
  write_console(Console::Out, fmt::format("{:7} {:4} {}     {}       {}{} ({} bytes){}{}\n", uptime_nanos() / 1'000'000,
                                          ++count, is_osr ? '%' : ' ', level, code_name_of(method),
                                          is_osr ? fmt::format(" @ {}", osr_bci) : "", method.info->code_length,
                                          remark.empty() ? "" : "   ", remark));
}

}  // namespace

std::string code_name_of(const Method& method) {
  return fmt::format("{}::{}", method.holder->java_name(), method.name().text());
}

void print_compilation(const Code& code, std::string_view remark) {
  if (!flags.PrintCompilation) return;
  const OptimizedInfo* info = code.optimized_info();
  const int baseline_level = code.profile_cells().empty() ? 1 : 3;
  print_line(*code.method(), info != nullptr ? 4 : baseline_level,
             info != nullptr ? info->osr_bci : OptimizedInfo::kWholeMethod, remark);
}

void print_refusal(const Method& method, Bci osr_bci, std::string_view why) {
  if (flags.PrintCompilation) print_line(method, 4, osr_bci, fmt::format("COMPILE SKIPPED: {}", why));
}

}  // namespace ijen
