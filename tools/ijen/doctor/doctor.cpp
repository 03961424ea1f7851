#include "ijen/doctor/doctor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "ijen/doctor/references.h"
#include "ijen/doctor/shadows.h"

namespace ijen::doctor {
namespace {

// A line on the terminal that appears once the work has taken a while, and goes when it ends.
class Progress {
 public:
  explicit Progress(size_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
  }

  void advance() {
    ++done_;
    if (!is_terminal_ || Clock::now() < due_) return;
    fmt::print(stderr, "\rChecking class {} of {}", done_, total_);
    due_ = Clock::now() + std::chrono::milliseconds(100);
    is_shown_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  size_t total_;
  size_t done_ = 0;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(500);
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
};

void check_classes(const ClassPath& path, Types& types) {
  References references(types);
  Progress progress(path.class_names().size());
  size_t checked = 0;
  for (const std::string_view name : path.class_names()) {
    // One that is left over is checked only if some code asks for it.
    if (!types.is_left_over(Name(name))) types.load(Name(name));
    while (checked < types.loaded().size()) references.check_code(*types.loaded()[checked++]);
    progress.advance();
  }
  for (size_t i = 0; i < checked; ++i) references.check_as_receiver(*types.loaded()[i]);
}

}  // namespace

int run(const Options& options) {
  const Jdk jdk(std::filesystem::canonical("/proc/self/exe").parent_path().parent_path());
  const ClassPath path(options.class_path);
  Report report(path.places().size(), path.class_names().size());
  Types types(jdk, path, report);
  check_classes(path, types);
  check_shadows(jdk, path, report);
  const std::string output = options.json ? report.json() : report.text();
  std::fwrite(output.data(), 1, output.size(), stdout);
  return report.is_sound() ? 0 : 1;
}

}  // namespace ijen::doctor
