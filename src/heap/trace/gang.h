// The threads that help with a collection.
//
// The thread that has a job starts on it alone, and calls the others in once it has proved large. They join if they
// wake in time. So a small collection pays for no hand-over, a small program starts no thread, and on a busy machine
// nobody waits for a helper that has no processor.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/bits.h"
#include "base/function_ref.h"
#include "heap/space/extent.h"

namespace ijen::heap {

// For a `should_stop` of work that is not to be interrupted.
inline constexpr auto never_stop = [] { return false; };

// Has one job at a time.
class Gang {
 public:
  static constexpr size_t kStackSize = 1 * MiB;  // Of each thread of the heap's own.

  Gang() = default;
  ~Gang();
  Gang(const Gang&) = delete;
  Gang& operator=(const Gang&) = delete;

  // Calls work(0), and returns when that and all who joined have. Each has its own number, below `workers`.
  void run(int workers, FunctionRef<void(int worker)> work);
  // For worker 0: calls the helpers in.
  void recruit();
  // A job of independent parts, which are begun in order. The caller starts alone on the first few.
  void for_each(int workers, size_t count, FunctionRef<void(size_t part, int worker)> work);
  // Takes parts from the list until `should_stop`. True if none is left.
  bool use_up(int workers, std::vector<Extent>& parts, FunctionRef<bool()> should_stop,
              FunctionRef<void(Extent part, int worker)> work);

  // For how long helpers have been welcome, over all jobs. The rest of a pause is serial, however many there are.
  int64_t shared_nanos() const { return shared_nanos_; }

 private:
  static constexpr uint32_t kOpen = 1U << 31;

  void serve();
  // False if the job has ended, or has not called for help yet.
  bool try_to_join();
  void start_helpers();

  std::vector<pthread_t> helpers_;
  const FunctionRef<void(int)>* work_ = nullptr;
  int workers_ = 0;
  int64_t opened_at_ = 0;
  int64_t shared_nanos_ = 0;
  std::atomic<int> last_number_ = 0;
  std::atomic<uint32_t> calls_ = 0;   // Helpers sleep until it changes.
  std::atomic<uint32_t> inside_ = 0;  // How many helpers have joined and not left, and kOpen while more may.
  std::atomic<bool> is_disbanded_ = false;
};

}  // namespace ijen::heap
