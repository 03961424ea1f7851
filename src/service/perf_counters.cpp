#include "service/perf_counters.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "base/mutex.h"
#include "base/os.h"
#include "jdk/signals.h"
#include "service/counter_file.h"
#include "service/counter_sample.h"

namespace ijen::service {
namespace {

constexpr int64_t kIdleSamplingNanos = 1'000'000'000;
// Listing the folder is left to processes that last.
constexpr int64_t kSweepAfterNanos = 1'000'000'000;

constinit std::atomic<int64_t> end_of_start = 0;
// Whether anyone can read the counters: through the file, or from within this process.
constinit std::atomic<bool> has_readers = false;

class CounterPublisher {
 public:
  // Says whether anything but the clock has changed.
  bool publish(Thread& thread) {
    {
      const Stopped stopped(thread);
      mutex_.lock();
    }
    const bool has_changed = update(thread);
    mutex_.unlock();
    return has_changed;
  }

  std::span<uint8_t> image() { return {reinterpret_cast<uint8_t*>(image_.data()), image_.size()}; }

 private:
  bool update(Thread& thread) {
    const CounterSample sample = take_counter_sample(end_of_start);
    const std::string_view bytes = sample.bytes;
    const bool has_changed = bytes.substr(sample.clock_end) !=
                             std::string_view(image_).substr(0, used_).substr(std::min(used_, sample.clock_end));
    const size_t known = std::exchange(used_, bytes.size());
    std::ranges::copy(bytes, image_.begin());
    if (known == 0) {
      create_file(thread);
    } else if (file_.is_open()) {
      const Stopped stopped(thread);
      // A reader stops at the first entry whose size is 0, so the size of the first new one goes in last.
      const size_t rest = known + sizeof(int32_t);
      if (rest < bytes.size()) file_.write_at(rest, bytes.substr(rest));
      file_.write_at(0, has_changed ? bytes : bytes.substr(0, sample.clock_end));
      if (uptime_nanos() > kSweepAfterNanos && !std::exchange(has_swept_, true)) file_.remove_stale_files();
    }
    return has_changed;
  }

  void create_file(Thread& thread) {
    if (flags.PerfDisableSharedMem) return;
    {
      const Stopped stopped(thread);
      if (!file_.open_folder()) return;
    }
    // While running, so that the VM cannot end before it knows of a file to remove.
    if (file_.create(image_)) has_readers = true;
  }

  Mutex<LockRank::PerfCounters> mutex_;
  CounterFile file_;
  std::string image_ = std::string(kCounterFileSize, '\0');
  size_t used_ = 0;
  bool has_swept_ = false;
};

CounterPublisher& counter_publisher() {
  static auto* const publisher = new CounterPublisher;
  return *publisher;
}

bool may_have_readers() { return flags.UsePerfData && (!flags.PerfDisableSharedMem || has_readers); }

}  // namespace

int64_t sample_counters(Thread& thread) {
  static int64_t pause = 0;
  if (!may_have_readers()) return kForever;
  const int64_t shortest = flags.PerfDataSamplingInterval * 1'000'000;
  const bool has_changed = counter_publisher().publish(thread);
  pause = std::max(shortest, has_changed ? 0 : std::min(2 * pause, kIdleSamplingNanos));
  return has_readers ? monotonic_nanos() + pause : kForever;
}

void sample_counters_soon() {
  if (has_readers) dispatcher_parker.unpark();
}

void publish_counters(Thread& thread) {
  if (may_have_readers()) counter_publisher().publish(thread);
}

std::span<uint8_t> share_counters(Thread& thread) {
  if (!flags.UsePerfData) return {};
  has_readers = true;
  counter_publisher().publish(thread);
  sample_counters_soon();
  return counter_publisher().image();
}

void note_end_of_start() { end_of_start = uptime_nanos(); }

void save_counters() {
  if (!flags.UsePerfData || (!flags.PerfDataSaveToFile && flags.PerfDataSaveFile == nullptr)) return;
  const std::string path =
      with_process_id(flags.PerfDataSaveFile != nullptr ? flags.PerfDataSaveFile : "hsperfdata_%p");
  std::string bytes = take_counter_sample(end_of_start).bytes;
  bytes.resize(kCounterFileSize);
  const KeptFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file.is_open() || !write_fully(file.descriptor(), bytes))
    warn("Cannot save the counters in {}: {}", path, std::strerror(errno));
}

}  // namespace ijen::service
