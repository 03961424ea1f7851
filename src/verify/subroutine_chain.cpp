#include "verify/subroutine_chain.h"

namespace ijen {

std::optional<size_t> SubroutineChain::level_of(Bci entry, size_t first_level) const {
  for (size_t level = first_level; level * row_size_ < rows_.size(); ++level) {
    if (rows_[level * row_size_] == static_cast<uint32_t>(entry)) return level;
  }
  return std::nullopt;
}

void SubroutineChain::open(Bci entry) {
  rows_.push_back(entry);
  rows_.resize(rows_.size() + row_size_ - 1);
}

bool SubroutineChain::note_use(size_t local) {
  const uint32_t bit = 1U << local % kWordBits;
  bool changed = false;
  for (size_t at = 1 + local / kWordBits; at < rows_.size(); at += row_size_) {
    changed |= (rows_[at] & bit) == 0;
    rows_[at] |= bit;
  }
  return changed;
}

bool SubroutineChain::merge(const SubroutineChain& other) {
  bool changed = false;
  size_t kept = 0;
  size_t next_level = 0;
  for (size_t row = 0; row < rows_.size(); row += row_size_) {
    const std::optional<size_t> level = other.level_of(static_cast<Bci>(rows_[row]), next_level);
    if (!level) {
      changed = true;
      continue;
    }
    next_level = *level + 1;
    // The entries are equal, so they can be merged like the bits.
    for (size_t i = 0; i < row_size_; ++i) {
      const uint32_t both = rows_[row + i] | other.rows_[*level * row_size_ + i];
      changed |= both != rows_[row + i];
      rows_[kept++] = both;
    }
  }
  rows_.resize(kept);
  return changed;
}

}  // namespace ijen
