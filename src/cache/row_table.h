// Rows in the order in which they came, and found by id.
#pragma once

#include <deque>
#include <vector>

#include "cache/pack_format.h"

namespace ijen::cache {

class RowTable {
 public:
  const std::deque<Row>& rows() const { return rows_; }

  // The latest with that id.
  const Row* find(const Id& id) const {
    const uint32_t number = numbers_[place_for(id)];
    return number != 0 ? &rows_[number - 1] : nullptr;
  }

  // The result lasts as long as the table.
  const Row& add(const Row& row) {
    rows_.push_back(row);
    uint32_t entered = rows_.size() - 1;
    if (2 * rows_.size() > numbers_.size()) {
      numbers_.assign(4 * numbers_.size(), 0);
      entered = 0;
    }
    for (; entered < rows_.size(); ++entered) numbers_[place_for(rows_[entered].id)] = entered + 1;
    return rows_.back();
  }

 private:
  size_t place_for(const Id& id) const {
    const size_t mask = numbers_.size() - 1;
    size_t at = id.low & mask;
    while (numbers_[at] != 0 && rows_[numbers_[at] - 1].id != id) at = (at + 1) & mask;
    return at;
  }

  std::deque<Row> rows_;
  std::vector<uint32_t> numbers_ = std::vector<uint32_t>(64);  // From 1; 0 is free.
};

}  // namespace ijen::cache
