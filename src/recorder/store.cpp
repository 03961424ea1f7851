#include "recorder/store.h"

#include "recorder/encoding.h"
#include "runtime/virtual_threads.h"

namespace ijen::recorder {
namespace {

constinit Mutex<LockRank::Recording> store_mutex;

size_t good_batch_size() { return std::min(memory_size / 8, MiB); }

}  // namespace

Store::Contents& Store::contents() {
  static auto* const contents = new Contents;
  return *contents;
}

Store::Store() { store_mutex.lock(); }

Store::~Store() {
  const bool must_wake = size() >= good_batch_size() && store_is_filling.exchange(1) == 0;
  store_mutex.unlock();
  if (must_wake) futex_wake(store_is_filling);
}

bool Store::has_room() const { return size() < memory_size; }
bool Store::has_room_for_constants() const { return size_of_constants() < memory_size; }

void Store::add_encoded(std::string_view events) const {
  if (!contents_.is_open) return;
  if (has_room()) {
    contents_.events += events;
  } else {
    contents_.lost += events.size();
  }
}

void Store::add_event(const Type& type, FieldValues values, FieldValues first) const {
  if (!contents_.is_open) return;
  std::string body, event;
  put_number(body, type.id);
  contents_.constants.put_fields(body, type, values, first);
  put_event(event, body);
  add_encoded(event);
}

RecordedThread& Store::state_of(Thread& thread) const {
  if (thread.recorded == nullptr) thread.recorded = *contents_.threads.insert(new RecordedThread).first;
  return *thread.recorded;
}

void Store::take_events_of(RecordedThread& state) const {
  char* const committed = state.committed.load(std::memory_order_acquire);
  add_encoded({std::exchange(state.taken, committed), committed});
}

std::unique_ptr<RecordedThread> Store::forget(Thread& thread) const {
  std::unique_ptr<RecordedThread> state(thread.recorded.exchange(nullptr));
  if (state == nullptr) return nullptr;
  take_events_of(*state);
  contents_.threads.erase(state.get());
  return state;
}

void Store::describe_loaders() const {
  Loader::for_each([&](const Loader& loader) { contents_.constants.describe_loader(loader); });
  contents_.size_of_loaders = contents_.constants.pending_size();
}

Batch Store::take_batch() const {
  // First, to make room for what the threads have.
  Batch batch{std::exchange(contents_.events, {}), contents_.constants.take_pools()};
  contents_.size_of_loaders = 0;
  for (RecordedThread* state : contents_.threads) {
    take_events_of(*state);
    batch.events += contents_.events;
    contents_.events.clear();
  }
  store_is_filling = 0;
  return batch;
}

RecordedThread& state_of(Thread& thread) {
  RecordedThread* state = thread.recorded;
  return state != nullptr ? *state : Store().state_of(thread);
}

int64_t use_own_thread(Thread& thread) {
  RecordedThread& state = state_of(thread);
  const Ref<> self = barrier::load(&thread.java.current);
  if (self && state.described_id == id_of_thread(self) && state.described_in_epoch == epoch) return state.described_id;
  const Store store;
  if (!store.is_open()) return id_of_thread(self);
  state.described_in_epoch = epoch;
  state.described_id =
      is_virtual(self) ? store.constants().describe_thread(self, 0) : store.constants().describe_thread(thread);
  return state.described_id;
}

bool is_excluded(const Thread& thread) {
  const Ref<> self = barrier::load(&thread.java.current);
  return self && known::Thread_is_unrecorded.get(self);
}

}  // namespace ijen::recorder
