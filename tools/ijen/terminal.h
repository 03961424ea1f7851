// Writing for people. Every piece of text goes through explain::printable here, so no name can steer a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ijen::tool {

// A style shows only on a terminal, and not under NO_COLOR.
enum class Style : uint8_t { Plain, Heading, Faint, Alarm };

void print(std::string_view text, Style style = Style::Plain);
void print_line(std::string_view text = {}, Style style = Style::Plain);
// As in explanations. An empty label continues the line before.
void print_labelled(std::string_view label, std::string_view text);
// For text that is safe already.
void print_raw(std::string_view text);

// "12.3 ms"
std::string time_text(int64_t nanos);

class Table {
 public:
  // A heading that starts with '>' is that of a column of figures.
  explicit Table(const std::vector<std::string>& headings);
  void add(std::vector<std::string> cells, Style style = Style::Plain);
  void print() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Style style;
  };

  std::vector<bool> is_figure_;
  std::vector<Row> rows_;
};

// A line on stderr, if that is a terminal, while work takes more than a moment. It is wiped at the end.
class Progress {
 public:
  explicit Progress(std::string work);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void tick();

 private:
  std::string work_;
  int64_t start_;
  int64_t next_;
  bool is_shown_ = false;
};

}  // namespace ijen::tool
