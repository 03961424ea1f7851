#include "ijen/journal.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "ijen/input/bad_input.h"
#include "ijen/json_reader.h"
#include "ijen/terminal.h"

namespace ijen::tool {
namespace {

// Takes a journal in pieces of any size. A last line without its end is where a kill cut it, and is dropped.
class JournalParser {
 public:
  explicit JournalParser(std::string name) : name_(std::move(name)) {}

  void feed(std::string_view text) {
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
      take(line_.append(text.substr(0, end)));
      line_.clear();
      progress_.tick();
    }
    line_ += text;
    // Some other file must not fill the memory.
    if (line_.size() > (lines_ == 0 ? kLongestHeading : kLongestLine)) take(line_);
  }

  Journal finish() {
    if (lines_ == 0) {
      throw BadInput(name_ + (line_.empty()     ? " is empty"
                              : line_[0] == '{' ? " ends before its first line does"
                                                : " is not an Ijen journal"));
    }
    // The last record of a loader is the one that counts.
    std::vector<explain::LoaderRecord>& loaders = journal_.loaders;
    std::ranges::reverse(loaders);
    std::ranges::stable_sort(loaders, {}, &explain::LoaderRecord::id);
    auto is_same = [](const auto& one, const auto& other) { return one.id == other.id; };
    loaders.erase(std::unique(loaders.begin(), loaders.end(), is_same), loaders.end());
    return std::move(journal_);
  }

 private:
  static constexpr size_t kLongestHeading = 8 << 20, kLongestLine = 256 << 20;

  void take(const std::string& line) {
    if (++lines_ > 1) {
      if (!read_record(line, journal_)) throw BadInput(fmt::format("{} is damaged at line {}", name_, lines_));
      return;
    }
    explain::Heading& heading = journal_.heading;
    heading.format.clear();
    // A later version may change any field but these two, so they count even if the rest cannot be read.
    const bool is_sound = read_record(line, journal_);
    if (heading.format != explain::kJournalFormat) throw BadInput(name_ + " is not an Ijen journal");
    if (heading.version > explain::kJournalVersion) {
      throw BadInput(fmt::format("{} has format version {}, and this ijen reads up to {}", name_, heading.version,
                                 explain::kJournalVersion));
    }
    if (!is_sound) throw BadInput(name_ + " is damaged at line 1");
  }

  std::string name_;
  Journal journal_;
  std::string line_;
  int64_t lines_ = 0;
  Progress progress_{"Reading the journal"};
};

Journal journal_in_file(const std::string& path) {
  auto failure = [&] { return BadInput(fmt::format("cannot read {}: {}", path, std::strerror(errno))); };
  // A pipe is welcome, but one that nobody writes must not hang the open.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file || fcntl(file.get(), F_SETFL, 0) != 0) throw failure();
  JournalParser parser(path);
  char part[1 << 16];
  while (const ssize_t size = read(file.get(), part, sizeof part)) {
    if (size < 0) throw failure();
    parser.feed({part, static_cast<size_t>(size)});
  }
  return parser.finish();
}

}  // namespace

Journal Journal::of(const LiveVm& vm) {
  const std::string text = vm.ask("Ijen.journal", "Asking for the journal");
  JournalParser parser(fmt::format("the journal of process {}", vm.pid()));
  parser.feed(text);
  return parser.finish();
}

Journal Journal::of(const std::string& target) {
  // -XX:Journal=%p makes a file whose name is a number.
  if (is_process_id(target) && access(target.c_str(), F_OK) != 0) return of(LiveVm(target));
  if (is_process_id(target) && target.size() < 10 && runs_ijen(std::stoi(target))) return of(LiveVm(target));
  Journal journal = journal_in_file(target);
  if (!journal.end)
    std::fputs("ijen: the journal is cut short, or still being written; this is what it has so far\n", stderr);
  return journal;
}

std::string Journal::title_of(explain::LoaderId loader) const {
  const auto found = std::ranges::lower_bound(loaders, loader, {}, &explain::LoaderRecord::id);
  return found != loaders.end() && found->id == loader ? found->title : fmt::format("number {}", loader);
}

int64_t Journal::latest() const {
  int64_t at = end ? end->at : 0;
  auto include = [&](const auto& records) {
    for (const auto& record : records) at = std::max(at, record.work.start + std::max<int64_t>(record.work.nanos, 0));
  };
  include(classes);
  include(links);
  include(initializations);
  return at;
}

}  // namespace ijen::tool
