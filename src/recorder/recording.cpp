#include "recorder/recording.h"

#include <cstring>
#include <deque>

#include "base/log.h"
#include "recorder/chunk_file.h"
#include "recorder/emit.h"
#include "recorder/java_writers.h"
#include "recorder/listener.h"
#include "runtime/monitors.h"
#include "runtime/threads.h"
#include "runtime/wall_clock.h"
#include "thread/safepoint.h"

namespace ijen::recorder {
namespace {

using Ending = ChunkFile::Ending;

constinit Mutex<LockRank::RecordingFile> output_mutex;
constinit std::atomic<bool> has_recorder_thread = false, is_running = false, chunk_is_full = false,
                            chunk_is_final = false;
constinit std::atomic<int64_t> start_of_chunk = 0;

// An event or a sample may name a thread that has not described itself.
void describe_threads(const Store& store, std::span<Thread* const> threads) {
  for (Thread* thread : threads) {
    store.state_of(*thread).id = store.constants().describe_thread(*thread);
  }
}

// Holds output_mutex, under which no Java code runs.
class [[nodiscard]] Output {
 public:
  explicit Output(Thread& thread) : thread_(thread) {
    const Stopped stopped(thread);
    output_mutex.lock();
  }
  ~Output() {
    const size_t lost = std::exchange(state_.lost, 0) + Store().take_loss();
    output_mutex.unlock();
    if (lost != 0) report_loss(lost);
    if (has_started_epoch_) empty_string_pool(thread_);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void begin() {
    is_running = true;
    listen_as_settings_say();  // First, so that no thread or loader comes unnoticed after the safepoint.
    start_epoch();
    open(std::exchange(state_.first_path, std::nullopt), next_moment());
  }

  void end() {
    is_running = false;
    const Batch last = start_epoch();
    if (state_.file) finish_file(last, next_moment());
    state_.kept.clear();
  }

  void switch_to(std::optional<std::string> path) {
    if (!is_running) {
      state_.first_path = std::move(path);
      return;
    }
    const std::optional<Batch> last = state_.file ? std::optional(start_epoch()) : std::nullopt;
    // A reader finds the next chunk by this one's end, so the two share a moment.
    const Moment moment = next_moment();
    if (last) finish_file(*last, moment);
    open(std::move(path), moment);
  }

  void flush() {
    if (!state_.file || !append(take_batch())) return;
    const Moment moment = next_moment();
    if (!while_stopped([&] { return state_.file->publish(state_.description, moment, Ending::MoreFollows); }))
      return recover();
    state_.is_failing = false;
  }

  void empty_store() {
    if (state_.file) {
      append(take_batch());
      return;
    }
    Batch batch = start_epoch();
    if (is_running) keep(std::move(batch));
  }

  void set_description(std::string bytes) { state_.description = {state_.description.id + 1, std::move(bytes)}; }

 private:
  struct State {
    std::optional<std::string> first_path;
    std::optional<ChunkFile> file;
    std::deque<Batch> kept;  // Oldest first.
    Description description;
    int64_t last_wall_nanos = 0;
    size_t lost = 0;
    bool is_failing = false;
  };
  static State& state() {
    static auto* const state = new State;
    return *state;
  }

  bool while_stopped(FunctionRef<bool()> write) {
    const Stopped stopped(thread_);
    return write();
  }

  // Later than the one before, even if the system's clock is set back.
  Moment next_moment() {
    state_.last_wall_nanos = std::max(wall_clock_nanos(), state_.last_wall_nanos + 1);
    return {state_.last_wall_nanos, uptime_nanos()};
  }

  Batch take_batch() {
    const ThreadList list(&thread_);
    const Store store;
    describe_threads(store, list.threads());
    return store.take_batch();
  }

  // Gives the last batch of the epoch before. At a safepoint, none of the VM's events is half written.
  Batch start_epoch() {
    Batch last;
    at_safepoint(thread_, "JFRCheckpoint", [&](std::span<Thread* const> threads) {
      const Store store;
      describe_threads(store, threads);
      last = store.take_batch();
      store.constants().start_epoch();
      ++epoch;
      restart_java_writers(store);
      store.set_open(is_running);
      if (is_running) store.describe_loaders();
    });
    has_started_epoch_ = true;
    return last;
  }

  void keep(Batch batch) {
    batch.events.shrink_to_fit();
    state_.kept.push_back(std::move(batch));
    size_t size = 0;
    for (const Batch& kept : state_.kept) size += kept.size();
    for (; size > memory_size && state_.kept.size() > 1; state_.kept.pop_front()) size -= state_.kept.front().size();
  }

  void open(std::optional<std::string> path, Moment start) {
    start_of_chunk = start.wall_nanos;
    chunk_is_full = chunk_is_final = false;
    if (!path) return;
    {
      const Stopped stopped(thread_);
      state_.file.emplace(std::move(*path), start);
    }
    for (const Batch& batch : std::exchange(state_.kept, {})) append(batch);
  }

  bool append(const Batch& batch) {
    const bool is_written = while_stopped([&] { return state_.file->append(batch); });
    if (!is_written) recover();
    chunk_is_full = state_.file->size() > chunk_size;
    return is_written;
  }

  void finish_file(const Batch& last, Moment end) {
    const bool is_whole = while_stopped([&] {
      const bool is_appended = state_.file->append(last);
      return state_.file->publish(state_.description, end, chunk_is_final ? Ending::LastOfAll : Ending::Finished) &&
             is_appended;
    });
    if (!is_whole) note_failure();
    state_.file.reset();
  }

  void note_failure() {
    state_.lost += state_.file->take_loss();
    if (std::exchange(state_.is_failing, true)) return;
    warn("Flight Recorder drops events while it cannot write {}: {}", state_.file->path(),
         std::strerror(state_.file->last_error()));
  }

  // Constants are gone with the events, so later events must not rely on them.
  void recover() {
    note_failure();
    state_.lost += start_epoch().size();
  }

  Thread& thread_;
  State& state_ = state();
  bool has_started_epoch_ = false;
};

// Without this, the JDK's thread would notice within a second.
void ask_for_rotation(Thread& thread) {
  HandleScope scope(thread);
  const Handle<> monitor = scope.root(known::RecorderJvm_CHUNK_ROTATION_MONITOR.get_static());
  const Synchronized synchronized(thread, monitor);
  if (monitor) (void)notify_monitor(thread, monitor, true);
}

void serve_store(Thread& thread) {
  known::Thread_is_unrecorded.set(thread.java.object, true);
  state_of(thread).is_excluded = true;
  for (;;) {
    while (store_is_filling == 0) {
      const Stopped stopped(thread);
      futex_wait(store_is_filling, 0);
    }
    Output(thread).empty_store();
    if (chunk_is_full) ask_for_rotation(thread);
  }
}

}  // namespace

Throws<> start_recorder_thread(Thread& thread) {
  TRY(start_system_thread(thread, "JFR Recorder Thread", serve_store));
  has_recorder_thread = true;
  return {};
}

bool is_recorder_created() { return has_recorder_thread; }

bool is_recording() { return is_running; }
void begin_recording(Thread& thread) {
  if (!is_running) Output(thread).begin();
}
void end_recording(Thread& thread) {
  if (is_running) Output(thread).end();
}

void set_output(Thread& thread, std::optional<std::string> path) { Output(thread).switch_to(std::move(path)); }
void mark_chunk_final() { chunk_is_final = true; }
bool should_rotate() { return chunk_is_full; }
int64_t chunk_start_nanos() { return start_of_chunk; }

void flush_recording(Thread& thread) { Output(thread).flush(); }
void set_description(Thread& thread, std::string bytes) { Output(thread).set_description(std::move(bytes)); }

void report_loss(size_t bytes) {
  static constinit std::atomic<size_t> total = 0;
  emit("DataLoss", now(), {{"amount", bytes}, {"total", total += bytes}});
}

}  // namespace ijen::recorder
