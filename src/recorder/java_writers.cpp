#include "recorder/java_writers.h"

#include <cstring>

#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen::recorder {
namespace {

struct WriterFields {
  KnownField<int64_t> start, current, limit;
  KnownField<bool> is_valid;
};

// The newest epoch in which the pool of strings has been emptied.
constinit std::atomic<uint64_t> epoch_of_string_pool = 0;

bool has_old_writers() { return known::has(KnownClass::OldEventWriter); }

WriterFields writer_fields() {
  using namespace known;
  if (has_old_writers())
    return {OldEventWriter_startPosition, OldEventWriter_currentPosition, OldEventWriter_maxPosition,
            OldEventWriter_valid};
  return {EventWriter_startPosition, EventWriter_currentPosition, EventWriter_maxPosition, EventWriter_valid};
}

int64_t position_of(const void* address) { return reinterpret_cast<int64_t>(address); }

// Hands the whole events to the store, and moves the `used` bytes of the next to the start of a buffer of that size.
bool renew_buffer(RecordedThread& state, size_t capacity, size_t used) {
  std::unique_ptr<char[]> other(capacity != state.capacity ? new (std::nothrow) char[capacity] : nullptr);
  if (capacity != state.capacity && other == nullptr) return false;
  const Store store;
  store.take_events_of(state);
  if (used != 0) std::memmove(other != nullptr ? other.get() : state.buffer.get(), state.committed, used);
  if (other != nullptr) state.buffer.swap(other);
  state.capacity = capacity;
  state.committed = state.taken = state.buffer.get();
  return true;
}

Throws<Ref<>> construct_writer(Thread& thread, RecordedThread& state) {
  const int64_t start = position_of(state.committed), limit = position_of(state.buffer.get() + state.capacity);
  const int64_t id = id_of_thread(thread.java.current);
  if (has_old_writers())
    return upcall_constructor(thread, KnownMethod::OldEventWriter_new,
                              {start, limit, position_of(&state.committed), id, true});
  if (known::has(KnownMethod::EventWriter_new_21))
    return upcall_constructor(thread, KnownMethod::EventWriter_new_21, {start, limit, id, true, false});
  return upcall_constructor(thread, KnownMethod::EventWriter_new_25, {start, limit, id, true, false, false});
}

Class* string_pool() {
  Class* pool = loaded_class(KnownClass::StringPool);
  return pool != nullptr && pool->is_initialized() ? pool : nullptr;
}

}  // namespace

Ref<> event_writer(Thread& thread) {
  RecordedThread* state = thread.recorded;
  if (state == nullptr || state->writer == nullptr) return nullptr;
  const Ref<> writer = barrier::load(state->writer);
  const int64_t id = use_own_thread(thread);
  if (has_old_writers()) {
    // Such a writer drops an event that is not valid.
    if (is_excluded(thread)) known::OldEventWriter_valid.set(writer, false);
    return writer;
  }
  // A carrier's writer serves each virtual thread that it runs.
  known::EventWriter_threadID.set(writer, id);
  known::EventWriter_excluded.set(writer, is_excluded(thread));
  if (known::EventWriter_pinVirtualThread.offset != 0)
    known::EventWriter_pinVirtualThread.set(writer, is_virtual(thread.java.current));
  return writer;
}

Throws<Ref<>> new_event_writer(Thread& thread) {
  RecordedThread& state = state_of(thread);
  if (state.writer != nullptr) return event_writer(thread);
  if (!renew_buffer(state, thread_buffer_size, 0))
    return raise(thread, JavaError::OutOfMemory, "No memory for a buffer of events");
  // A virtual thread must not change its carrier in there.
  ++thread.java.pin_count;
  Throws<Ref<>> writer = construct_writer(thread, state);
  --thread.java.pin_count;
  if (!writer.ok()) return Thrown{};
  // Loading the writer's class may have led to an event, and so to another writer.
  if (state.writer == nullptr) state.writer = strong_roots().add(writer.take());
  if (has_old_writers() && epoch_of_string_pool != epoch)
    known::OldEventWriter_notified.set(barrier::load(state.writer), true);
  return event_writer(thread);
}

bool make_room_for_event(Thread& thread, Handle<> writer, int32_t used, int32_t wanted) {
  constexpr size_t kLargestEvent = 256 * MiB;  // Its size has four bytes of seven bits.
  RecordedThread& state = state_of(thread);
  const WriterFields fields = writer_fields();
  const bool is_own = state.writer != nullptr && barrier::load(state.writer) == writer.get();
  const size_t needed = static_cast<size_t>(used) + wanted;
  const size_t usual = thread_buffer_size;
  // With some room to spare, or each further field of a large event would move it again.
  if (!is_own || wanted < 0 || needed > kLargestEvent ||
      !renew_buffer(state, needed <= usual ? usual : needed + usual, used)) {
    fields.is_valid.set(writer, false);
    return false;
  }
  const int64_t start = position_of(state.buffer.get());
  fields.start.set(writer, start);
  fields.current.set(writer, start + used);
  fields.limit.set(writer, position_of(state.buffer.get() + state.capacity));
  return state.capacity > usual;
}

int64_t commit_event(Thread& thread, int64_t end) {
  RecordedThread& state = state_of(thread);
  char* const start = state.committed.load(std::memory_order_relaxed);
  if (end < position_of(start) || end > position_of(state.buffer.get() + state.capacity)) return 0;
  if (std::exchange(state.must_start_again, false)) return position_of(start);
  state.committed.store(start + (end - position_of(start)), std::memory_order_release);
  if (state.capacity <= thread_buffer_size) return end;
  make_room_for_event(thread, Handle<>(state.writer), 0, 0);
  return 0;
}

void restart_java_writers(const Store& store) {
  for (RecordedThread* state : store.threads()) {
    if (state->writer == nullptr) continue;
    state->must_start_again = true;
    if (has_old_writers()) known::OldEventWriter_notified.set(barrier::load(state->writer), true);
  }
  // Java code does not allow for a negative one.
  if (const Class* pool = string_pool(); pool != nullptr && known::StringPool_generation.offset != 0)
    known::StringPool_generation.set(pool->mirror,
                                     static_cast<int16_t>(known::StringPool_generation.get_static() % INT16_MAX + 1));
}

// Without generations, each writer that is notified does this too. After it, new writers need not.
void empty_string_pool(Thread& thread) {
  const uint64_t current = epoch;
  const bool has_nothing_stale = string_pool() == nullptr || known::StringPool_generation.offset != 0;
  if (has_nothing_stale || upcall(thread, KnownMethod::StringPool_reset).ok()) epoch_of_string_pool = current;
  thread.exception = nullptr;
}

}  // namespace ijen::recorder
