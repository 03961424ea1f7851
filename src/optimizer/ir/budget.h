// The time and the memory that one compilation may take. A method that needs more stays in baseline code.
//
// The graph and the machine IR take their memory from here, so that it is counted. Nothing fails when the budget runs
// out. Instead the compilation asks between its steps whether it is overdrawn.
#pragma once

#include <cstdint>
#include <memory_resource>

#include "base/bits.h"

namespace ijen::ir {

class Budget final : public std::pmr::memory_resource {
 public:
  Budget();

  // Why the compilation must end, or null. Once it has given a reason, it always does.
  const char* overdraft();
  // It is quicker, since it does not look at the clock.
  bool is_overdrawn() const { return overdraft_ != nullptr; }

  size_t most_bytes = 128 * MiB;
  int64_t most_nanos = 2'000'000'000;  // Of the processor's time, on the thread that made the budget.

 private:
  void* do_allocate(size_t size, size_t alignment) override;
  void do_deallocate(void* memory, size_t size, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const int64_t start_nanos_;
  size_t bytes_ = 0;
  const char* overdraft_ = nullptr;
};

}  // namespace ijen::ir
