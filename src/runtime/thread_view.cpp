#include "runtime/thread_view.h"

#include "runtime/threads.h"
#include "runtime/virtual_threads.h"
#include "thread/continuation_entry.h"
#include "thread/stack_chunk.h"

namespace ijen {
namespace {

std::vector<LockEntry> frozen_locks_of(Ref<> continuation) {
  const StackChunk tail = StackChunk::tail_of(continuation);
  if (!tail || tail.is_empty()) return {};
  const uint64_t* record = tail.record_at(tail.top());
  const RecordHeader header = RecordHeader::of(record);
  if (!header.holds_locks) return {};

  std::vector<uint64_t> words(record, record + header.words);
  restore_references(words.data(), header, tail.references()->data() + tail.reference_count());
  std::vector<LockEntry> locks;
  for (const uint64_t word : std::span(words).subspan(1)) locks.push_back(std::bit_cast<LockEntry>(word));
  return locks;
}

}  // namespace

std::optional<ThreadView> ThreadView::of(Ref<> thread_object) {
  if (!ijen::is_virtual(thread_object)) {
    Thread* thread = thread_object ? thread_of_object(thread_object) : nullptr;
    return thread != nullptr ? std::optional(of_platform_thread(*thread)) : std::nullopt;
  }
  if (Thread* carrier = carrier_of(thread_object)) return of_mounted(thread_object, *carrier);
  const JavaStatus status = status_of_unmounted(thread_object);
  if (status == JavaStatus::New || status == JavaStatus::Terminated) return std::nullopt;
  return of_unmounted(thread_object);
}

void ThreadView::show_top_of(Thread& thread) {
  os_thread_ = &thread;
  status_ = status_of(thread);
  awaited_ = thread.java.awaited;
  newest_ = JavaFrame(thread.anchor);
  mounted_locks_ = thread.java.locks.oldest_first();
}

ThreadView ThreadView::of_platform_thread(Thread& thread) {
  ThreadView view;
  view.object_ = thread.java.object;
  view.show_top_of(thread);
  if (entry_of_virtual_thread(thread) == nullptr || thread.java.current == thread.java.object) return view;

  // It waits for the virtual thread to leave.
  view.carried_ = thread.java.current;
  view.status_ = JavaStatus::Waiting;
  view.awaited_ = nullptr;
  view.newest_ = *JavaStack::of_platform_thread(thread);
  view.mounted_locks_ = thread.java.locks.all().first(thread.java.locks.floor - 1);
  return view;
}

ThreadView ThreadView::of_mounted(Ref<> virtual_thread, Thread& carrier) {
  ThreadView view;
  view.object_ = virtual_thread;
  view.is_virtual_ = true;
  view.show_top_of(carrier);
  return view;
}

ThreadView ThreadView::of_unmounted(Ref<> virtual_thread) {
  const StoredRef* continuation = known::VirtualThread_cont.address(virtual_thread);
  ThreadView view;
  view.object_ = virtual_thread;
  view.is_virtual_ = true;
  view.status_ = status_of_unmounted(virtual_thread);
  view.awaited_ = known::Thread_awaited.get(virtual_thread);
  view.newest_ = JavaFrame::of_unmounted(Handle<>(continuation));
  view.frozen_locks_ = frozen_locks_of(*continuation);
  // One that was preempted as it entered a monitor has the entry for it already.
  if (view.awaited_ && !view.newest_.method().is(acc::kNative)) view.frozen_locks_.pop_back();
  return view;
}

}  // namespace ijen
