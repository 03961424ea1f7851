#include "optimizer/ir/budget.h"

#include <unistd.h>

#include "base/os.h"

namespace ijen::ir {
namespace {

// A compilation that is smaller than this is not worth a look at the clock.
constexpr size_t kFewBytes = MiB;

int64_t own_cpu_nanos() { return thread_cpu_nanos(gettid(), CpuTime::UserAndSystem); }

}  // namespace

Budget::Budget() : start_nanos_(own_cpu_nanos()) {}

const char* Budget::overdraft() {
  if (overdraft_ == nullptr && bytes_ > kFewBytes && own_cpu_nanos() - start_nanos_ > most_nanos)
    overdraft_ = "it takes too long";
  return overdraft_;
}

void* Budget::do_allocate(size_t size, size_t alignment) {
  bytes_ += size;
  if (bytes_ > most_bytes) overdraft_ = "it takes too much memory";
  return std::pmr::new_delete_resource()->allocate(size, alignment);
}

void Budget::do_deallocate(void* memory, size_t size, size_t alignment) {
  bytes_ -= size;
  std::pmr::new_delete_resource()->deallocate(memory, size, alignment);
}

}  // namespace ijen::ir
