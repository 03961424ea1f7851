// A set of numbers other than 0, which only grows and is read without a lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace ijen {

class NumberSet {
 public:
  NumberSet() = default;
  ~NumberSet() { clear(); }
  NumberSet(const NumberSet&) = delete;
  NumberSet& operator=(const NumberSet&) = delete;

  bool contains(uint64_t number) const {
    Table* table = table_.load(std::memory_order_acquire);
    return table != nullptr && table->cell_for(number) == number;
  }

  // One thread at a time.
  void add(uint64_t number) {
    if (contains(number)) return;
    if (table_ == nullptr || 2 * (table_.load()->used + 1) > table_.load()->cells.size()) grow();
    table_.load()->insert(number);
  }

  // While nobody reads it.
  void clear() { delete table_.exchange(nullptr); }

 private:
  static constexpr size_t kFirstCapacity = 16;

  // Open addressing, at most half full.
  struct Table {
    std::vector<std::atomic<uint64_t>> cells;
    size_t used = 0;
    std::unique_ptr<Table> outgrown;  // A reader may still be looking at it.

    // The one that holds the number, or else one that was free when it was looked at.
    std::atomic<uint64_t>& cell_for(uint64_t number) {
      constexpr uint64_t kSpreader = 0x9e3779b97f4a7c15;
      for (size_t at = number * kSpreader >> 32;; ++at) {
        std::atomic<uint64_t>& cell = cells[at & (cells.size() - 1)];
        if (const uint64_t held = cell; held == number || held == 0) return cell;
      }
    }
    void insert(uint64_t number) {
      cell_for(number).store(number, std::memory_order_release);
      ++used;
    }
  };

  void grow() {
    Table* old = table_;
    const size_t capacity = old != nullptr ? 2 * old->cells.size() : kFirstCapacity;
    auto* larger = new Table{std::vector<std::atomic<uint64_t>>(capacity), 0, std::unique_ptr<Table>(old)};
    for (size_t i = 0; old != nullptr && i < old->cells.size(); ++i) {
      if (const uint64_t number = old->cells[i]) larger->insert(number);
    }
    table_.store(larger, std::memory_order_release);
  }

  std::atomic<Table*> table_ = nullptr;
};

}  // namespace ijen
