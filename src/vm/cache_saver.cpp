#include "vm/cache_saver.h"

#include <algorithm>

#include "base/mutex.h"
#include "base/os.h"
#include "base/os_thread.h"
#include "cache/store.h"
#include "cache/store_life.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "tiering/cached/saved_profiles.h"

namespace ijen {
namespace {

constexpr int64_t kSaverTick = 1'000'000'000;
constexpr int64_t kLongestBetweenSaves = 600 * kSaverTick;

Mutex<LockRank::CacheGathering> gathering_mutex;

void saver_sleep(int64_t nanos) {
  const int64_t deadline = monotonic_nanos() + nanos;
  std::atomic<uint32_t> never = 0;
  while (futex_wait(never, 0, deadline)) {
  }
}

void wait_for_end_of_start() {
  constexpr int kMostTicks = 10;
  constexpr uint64_t kQuietActivity = 50;
  for (int tick = 0; tick < kMostTicks; ++tick) {
    const uint64_t before = cache::store_activity();
    saver_sleep(kSaverTick);
    if (cache::store_activity() - before < kQuietActivity) return;
  }
}

void run_saver() {
  wait_for_end_of_start();
  Thread* thread = adopt_os_thread();
  if (thread == nullptr) return;
  for (int64_t pause = 8 * kSaverTick;; pause = std::min(4 * pause, kLongestBetweenSaves)) {
    gather_for_cache(*thread);
    const Stopped stopped(*thread);
    cache::save_store();
    saver_sleep(pause);
  }
}

}  // namespace

void gather_for_cache(Thread& thread) {
  if (!has_unsaved_profiles()) return;
  {
    const Stopped stopped(thread);
    gathering_mutex.lock();
  }
  if (cache::is_recording()) save_profiles();
  gathering_mutex.unlock();
}

// If the system has no thread to spare, the save at exit is the only one.
void open_run_cache() {
  cache::open_store([] { (void)start_detached_thread("Cache saver", MiB, run_saver); });
}

}  // namespace ijen
