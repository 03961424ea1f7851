#include "code/compile_log.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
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

Bci osr_bci_of(const Code& code) {
  return code.optimized_info() != nullptr ? code.optimized_info()->osr_bci : OptimizedInfo::kWholeMethod;
}

void print_line(const Code& code, std::string_view remark) {
  const int baseline_level = code.profile_cells().empty() ? 1 : 3;
  print_line(*code.method(), code.optimized_info() != nullptr ? 4 : baseline_level, osr_bci_of(code), remark);
}

constinit Mutex<LockRank::Leaf> counts_mutex;
constinit CompileCounts counts_so_far;

// A copy, since the class may be unloaded before anyone asks.
void copy_name(const Method& method, std::span<char> to) {
  size_t length = 0;
  for (const std::string_view part : {method.holder->name.text(), std::string_view(" "), method.name().text()}) {
    length += part.copy(to.data() + length, to.size() - 1 - length);
  }
  to[length] = 0;
}

}  // namespace

std::string code_name_of(const Method& method) {
  return fmt::format("{}::{}", method.holder->java_name(), method.name().text());
}

CompileCounts compile_counts() {
  const Locked locked(counts_mutex);
  return counts_so_far;
}

void print_compilation(const Code& code, std::string_view remark) {
  if (flags.PrintCompilation) print_line(code, remark);
  const Locked locked(counts_mutex);
  ++counts_so_far.compiled;
  counts_so_far.last_size = code.method()->info->code_length;
  counts_so_far.last_was_osr = osr_bci_of(code) != OptimizedInfo::kWholeMethod;
  copy_name(*code.method(), counts_so_far.last_method);
}

void print_retirement(const Code& code, std::string_view remark) {
  if (flags.PrintCompilation) print_line(code, remark);
  const Locked locked(counts_mutex);
  ++counts_so_far.retired;
}

void print_refusal(const Method& method, Bci osr_bci, std::string_view why) {
  if (flags.PrintCompilation) print_line(method, 4, osr_bci, fmt::format("COMPILE SKIPPED: {}", why));
  const Locked locked(counts_mutex);
  ++counts_so_far.refused;
  counts_so_far.last_refused_was_osr = osr_bci != OptimizedInfo::kWholeMethod;
  copy_name(method, counts_so_far.last_refused);
}

}  // namespace ijen
