// The subroutines that are open on every path to an instruction, outermost first, and the local variables that each
// has used since its jsr (JVMS 4.10.2.5). A ret gives its caller back the locals that it has not used.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "classfile/class_file.h"

namespace ijen {

class SubroutineChain {
 public:
  SubroutineChain() = default;
  explicit SubroutineChain(size_t max_locals) : row_size_(1 + (max_locals + kWordBits - 1) / kWordBits) {}

  bool empty() const { return rows_.empty(); }
  size_t depth() const { return rows_.size() / row_size_; }
  size_t size_in_words() const { return rows_.size(); }

  std::optional<size_t> level_of(Bci entry, size_t first_level = 0) const;
  bool has_used(size_t level, size_t local) const {
    return (rows_[level * row_size_ + 1 + local / kWordBits] >> local % kWordBits & 1) != 0;
  }

  void open(Bci entry);
  void close(size_t level) { rows_.resize(level * row_size_); }  // And all within it.
  // These two say whether anything changed.
  bool note_use(size_t local);
  // Keeps the subroutines that `other` has open too, in the same order, and adds what they used there.
  bool merge(const SubroutineChain& other);

 private:
  static constexpr size_t kWordBits = 32;

  size_t row_size_ = 1;
  std::vector<uint32_t> rows_;  // For each subroutine its entry, and then a bit for each local variable.
};

}  // namespace ijen
