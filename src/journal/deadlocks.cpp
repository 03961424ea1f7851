#include "journal/deadlocks.h"

#include <algorithm>
#include <set>

#include "base/flags.h"
#include "base/log.h"
#include "journal/describe.h"
#include "journal/explanations.h"
#include "journal/faults.h"
#include "object/known.h"
#include "runtime/lock_graph.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// Threads that each wait for the next. In a cycle the last waits for the first; otherwise, for nobody knows whom.
struct WaitChain {
  std::vector<const Thread*> threads;
  bool is_cycle = false;

  // The same from whichever thread it was found.
  uint64_t key() const {
    const Thread& last = is_cycle ? **std::ranges::min_element(threads, {}, &Thread::os_id) : *threads.back();
    return Digest().with(last.os_id).with(last.java.statistics.waited_count).with(is_cycle).start();
  }
};

class WaitGraph {
 public:
  explicit WaitGraph(std::span<Thread* const> threads) : locks_(threads) {}

  // Nothing if the chain ends at a thread that can go on, or has no class in it.
  std::optional<WaitChain> chain_from(const Thread& waiter) const {
    WaitChain chain;
    const Thread* next = &waiter;
    for (; next != nullptr && std::ranges::count(chain.threads, next) == 0; next = waits_for(*next))
      chain.threads.push_back(next);
    chain.is_cycle = next != nullptr;
    if (chain.is_cycle) chain.threads.erase(chain.threads.begin(), std::ranges::find(chain.threads, next));
    if (!chain.is_cycle && !waits_without_limit(*chain.threads.back())) return std::nullopt;
    if (std::ranges::none_of(chain.threads, [](const Thread* thread) { return thread->java.awaited_class != nullptr; }))
      return std::nullopt;
    return chain;
  }

  explain::Fault describe(const WaitChain& chain) const {
    explain::Fault fault;
    fault.kind = explain::fault::kDeadlock;
    for (const Thread* thread : chain.threads) {
      explain::Work work = describe_work(*thread);
      const Thread* holder = waits_for(*thread);
      fault.waits.push_back({work.thread, initializers_of(*thread), awaited_text(*thread),
                             holder != nullptr ? name_of_thread(*holder) : "", frames_of(*thread)});
      if (thread->java.awaited_class == nullptr || !fault.subject.name.empty()) continue;
      fault.subject = describe_copy(*thread->java.awaited_class);
      fault.work = std::move(work);
    }
    return fault;
  }

 private:
  static bool waits_without_limit(const Thread& thread) {
    return status_of(thread) == JavaStatus::Waiting || status_of(thread) == JavaStatus::Parked;
  }
  static bool is_joining(const Thread& thread) {
    return status_of(thread) == JavaStatus::Waiting && is_instance(thread.java.awaited, KnownClass::Thread);
  }

  const Thread* waits_for(const Thread& thread) const {
    if (thread.java.awaited_class != nullptr) return thread.java.awaited_class->initializer;
    if (is_joining(thread)) return thread_of_object(thread.java.awaited);
    if (status_of(thread) != JavaStatus::Blocked && status_of(thread) != JavaStatus::Parked) return nullptr;
    const Ref<> owner = locks_.wait_of(thread).owner;
    return owner && owner != thread.java.object ? thread_of_object(owner) : nullptr;
  }

  std::string awaited_text(const Thread& thread) const {
    if (thread.java.awaited_class != nullptr) return "class " + thread.java.awaited_class->java_name();
    if (is_joining(thread)) return "a thread to end";
    const Ref<> lock = locks_.wait_of(thread).lock;
    if (!lock) return "another thread to wake it";
    return (status_of(thread) == JavaStatus::Blocked ? "the monitor of a " : "a ") + lock->klass().java_name();
  }

  static std::vector<std::string> initializers_of(const Thread& thread) {
    std::vector<std::string> names;
    for_each_space([&](ClassSpace& space) {
      for (const Class* klass = space.classes; klass != nullptr; klass = klass->next) {
        if (klass->initializer == &thread) names.push_back(klass->java_name());
      }
    });
    return names;
  }

  // The JDK's ways of waiting say little, so of those only the one that the program called stays.
  static std::vector<std::string> frames_of(const Thread& thread) {
    std::vector<RecordedFrame> frames;
    for (const JavaFrame& frame : JavaStack(thread)) {
      if (is_hidden_frame(frame.method())) continue;
      if (frames.size() == 1 && frames[0].method().holder->loader->is_boot() &&
          frame.method().holder->loader->is_boot())
        frames.clear();
      frames.push_back(RecordedFrame::of(frame.method(), frame.bci()));
      if (frames.size() == Moment::kMostFrames) break;
    }
    return describe_frames(frames);
  }

  LockGraph locks_;
};

}  // namespace

uint64_t look_for_deadlock(Thread& thread, uint64_t last_look) {
  uint64_t key = 0;
  std::string text;
  at_safepoint(thread, "FindInitializerDeadlocks", [&](std::span<Thread* const> threads) {
    const WaitGraph graph(threads);
    const std::optional<WaitChain> chain = graph.chain_from(thread);
    if (!chain) return;
    key = chain->key();
    // One that is no cycle counts only if the same wait has lasted since the last look.
    if (!chain->is_cycle && key != last_look) return;
    explain::Fault fault = graph.describe(*chain);
    if (add_fault(key, [&] { return fault; }) && flags.ExplainErrors) text = "\n" + plain_explanation(fault);
  });
  const Stopped stopped(thread);
  if (!text.empty()) write_console(Console::Err, text);
  return key;
}

std::string describe_initializer_deadlocks(std::span<Thread* const> threads) {
  const WaitGraph graph(threads);
  std::set<uint64_t> seen;
  std::string text;
  for (const Thread* thread : threads) {
    const std::optional<WaitChain> chain =
        thread->java.awaited_class != nullptr ? graph.chain_from(*thread) : std::nullopt;
    if (chain && seen.insert(chain->key()).second) text += "\n" + plain_explanation(graph.describe(*chain));
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace ijen
