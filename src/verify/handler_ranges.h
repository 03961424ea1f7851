// Which rows of a method's exception table cover an instruction, found without reading the whole table: a method can
// have thousands of rows, and its analyses ask at the edge of each.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "classfile/class_file.h"

namespace ijen {

class HandlerRanges {
 public:
  // About what covering() costs for each row that it finds, in the steps that the analyses' limits count.
  static constexpr int kStepsPerRow = 16;

  void read(const ClassFile& file, const MethodInfo& method);

  // The rows' numbers in ascending order, good until the next call.
  std::span<const int> covering(Bci bci);
  // The longest stretch of code around `bci` inside which no range starts or ends, as its start and end.
  std::pair<Bci, Bci> stretch_around(Bci bci) const;

 private:
  // Sorted by start, they form a search tree: the middle one of a span is the parent of its two halves.
  struct Range {
    Bci start;
    Bci end;
    int row;
    Bci last_end_in_subtree;
  };

  static Bci note_last_ends(std::span<Range> tree);
  void search(std::span<const Range> tree, Bci bci);

  std::vector<Range> ranges_;
  std::vector<Bci> edges_;  // Sorted.
  std::vector<int> found_;
};

}  // namespace ijen
