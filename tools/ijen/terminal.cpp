#include "ijen/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/os.h"
#include "explain/spelling.h"

namespace ijen::tool {
namespace {

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return (refusal == nullptr || *refusal == 0) && is_capable_terminal(STDOUT_FILENO);
}

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print_raw(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print(std::string_view text, Style style) {
  static const bool has_colour = wants_colour();
  constexpr const char* kCodes[] = {"", "1", "2", "1;31"};
  const std::string safe = explain::printable(text);
  print_raw(has_colour && style != Style::Plain
                ? fmt::format("\033[{}m{}\033[0m", kCodes[static_cast<int>(style)], safe)
                : safe);
}

void print_line(std::string_view text, Style style) {
  print(text, style);
  print_raw("\n");
}

void print_labelled(std::string_view label, std::string_view text) {
  print_line(fmt::format("  {:<15} {}", label.empty() ? std::string() : fmt::format("{}:", label), text));
}

std::string time_text(int64_t nanos) {
  const double millis = static_cast<double>(nanos) / 1e6;
  return millis < 10'000 ? fmt::format("{:.1f} ms", millis) : fmt::format("{:.1f} s", millis / 1000);
}

Table::Table(const std::vector<std::string>& headings) {
  std::vector<std::string> cells;
  for (const std::string& heading : headings) {
    is_figure_.push_back(heading.starts_with('>'));
    cells.push_back(heading.substr(is_figure_.back() ? 1 : 0));
  }
  add(std::move(cells), Style::Heading);
}

void Table::add(std::vector<std::string> cells, Style style) {
  for (std::string& cell : cells) cell = explain::printable(cell);
  rows_.push_back({std::move(cells), style});
}

void Table::print() const {
  std::vector<size_t> widths(is_figure_.size());
  for (const Row& row : rows_) {
    for (size_t i = 0; i < row.cells.size(); ++i) widths[i] = std::max(widths[i], width_of(row.cells[i]));
  }
  for (const Row& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const std::string padding(widths[i] - width_of(row.cells[i]), ' ');
      line.append(is_figure_[i] ? padding + row.cells[i] : row.cells[i] + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    print_line(line, row.style);
  }
}

Progress::Progress(std::string work) : work_(std::move(work)), start_(monotonic_nanos()), next_(start_ + 500'000'000) {}

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\033[K", stderr);
}

void Progress::tick() {
  const int64_t now = monotonic_nanos();
  if (now < next_ || work_.empty()) return;
  next_ = now + 100'000'000;
  is_shown_ = is_capable_terminal(STDERR_FILENO);
  if (is_shown_) fmt::print(stderr, "\r{}... {:.1f} s\033[K", work_, static_cast<double>(now - start_) / 1e9);
}

}  // namespace ijen::tool
