#include "code/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/flags.h"
#include "base/kept_file.h"
#include "base/log.h"
#include "base/os.h"
#include "code/compile_log.h"
#include "code/optimized_info.h"

namespace ijen {
namespace {

std::string usual_path() { return fmt::format("/tmp/perf-{}.map", getpid()); }

KeptFile open_usual_map() {
  // Anyone can write to /tmp, so an existing file or link is never written through.
  unlink(usual_path().c_str());
  return KeptFile(open(usual_path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600));
}

std::string name_in_map(const Code& code) {
  if (code.method() == nullptr) return std::string(code.stub_name());
  const OptimizedInfo* info = code.optimized_info();
  if (info == nullptr) return code_name_of(*code.method());
  return fmt::format("{} [{}]", code_name_of(*code.method()),
                     info->osr_bci != OptimizedInfo::kWholeMethod ? "loop" : "optimized");
}

std::string line_in_map(const Code& code) {
  std::string line = fmt::format("{:x} {:x} {}", reinterpret_cast<uintptr_t>(code.start()), code.instruction_size(),
                                 name_in_map(code));
  std::replace(line.begin(), line.end(), '\n', ' ');
  return line + '\n';
}

}  // namespace

void add_to_perf_map(const Code& code) {
  if (!flags.PerfMap) return;
  static const KeptFile* const file = [] {
    auto* opened = new KeptFile(open_usual_map());
    if (!opened->is_open()) warn("Cannot create {}", usual_path());
    return opened;
  }();
  write_fully(file->descriptor(), line_in_map(code));
}

std::string perf_map_lines() {
  std::string lines;
  Code::for_each([&](const Code& code) { lines += line_in_map(code); });
  return lines;
}

bool write_perf_map(std::string path, std::string_view lines) {
  // That file has all of these lines already, and goes on growing.
  if (path.empty() && flags.PerfMap) return true;
  const KeptFile file =
      path.empty()
          ? open_usual_map()
          : KeptFile(open(with_process_id(std::move(path)).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  return file.is_open() && write_fully(file.descriptor(), lines);
}

}  // namespace ijen
