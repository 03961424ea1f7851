// Closing a shared arena while other threads may be using its memory. The JDK calls an arena's state its *scope*.
//
// Each access is made by a @Scoped method, which first checks that the scope is open. The JDK marks the scope as closed
// before it calls the VM, so no new access can begin. That leaves threads that are between the check and the end of
// their access, and optimized code that has made the check once for a whole loop.
//
// A handshake shows whether any thread may be either. Only then does the world stop, since deoptimizing patches code.
#include <algorithm>
#include <vector>

#include "base/os.h"
#include "code/optimized_info.h"
#include "deoptimization/site_contents.h"
#include "execution/sites.h"
#include "intrinsics/intrinsics.h"
#include "jdk/builtins.h"
#include "object/observer.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

bool is_scoped(const Method* method) { return method->has_hint(hint::kScoped); }

// A @Scoped method keeps its scope reachable to its end, so the scope is among its live locals. In optimized code,
// this looks at all the @Scoped methods that are inlined where the frame stands.
bool holds_scope(Thread& self, const JavaFrame& frame, Ref<> scope) {
  if (frame.optimized_site() == nullptr) {
    bool is_found = false;
    frame.visit_references([&](StoredRef& held) { is_found |= held == scope; });
    return is_found;
  }
  HandleScope handles(self);
  const SiteContents contents(handles, frame);
  auto is_scope = [&](const SiteContents::Held& held) { return held.object.get() == scope; };
  return std::ranges::any_of(contents.scopes, [&](const SiteContents::Scope& inlined) {
    return is_scoped(&inlined.method) && std::ranges::any_of(inlined.slots, is_scope);
  });
}

// Optimized code reads the scope's state again after a call, unless the callee is a leaf that only reads. So the
// frames with an old answer are those that stand at no call, or at the call of such a leaf.
bool may_have_hoisted_check(const JavaFrame& frame, bool has_called_leaf) {
  const OptimizedSite* site = frame.optimized_site();
  if (site == nullptr || (site->action == SiteAction::Call && !has_called_leaf)) return false;
  return std::ranges::any_of(frame.code().optimized_info()->parsed, is_scoped);
}

void drop_hoisted_check(Thread& other, const JavaFrame& frame) {
  if (frame.optimized_site()->action != SiteAction::Call) return deoptimize_newest_frame(other);
  // Only invalid code deoptimizes as a call returns.
  invalidate_code_for_agent([&](const Code& code) { return &code == &frame.code(); });
}

using FrameVisitor = FunctionRef<void(const JavaFrame&)>;

// Shows the frames that may have checked some scope for a whole loop, and those of @Scoped methods.
void visit_suspect_frames(Thread& other, FrameVisitor with_hoisted_check, FrameVisitor of_access) {
  // A @Scoped method calls little, but an agent may run any code on top of it.
  constexpr int kDeepestAccess = 16;
  bool has_called_leaf = other.is_in_long_leaf;
  int depth = 0;
  for (const JavaFrame& frame : JavaStack(other)) {
    if ((depth == 0 || has_called_leaf) && may_have_hoisted_check(frame, has_called_leaf)) with_hoisted_check(frame);
    // A leaf that has declined a call leaves it to the method's own code.
    has_called_leaf = leaf_intrinsic_of(frame.method()).has(Leaf::kOnlyReads);
    if (is_scoped(&frame.method())) of_access(frame);
    ++depth;
    if (depth == kDeepestAccess && observer == nullptr) break;
  }
}

// A thread that has no suspect frame at its handshake will find the scope closed, whatever it does next.
bool has_any_thread_suspect_frames(Thread& thread) {
  std::atomic<bool> is_found = false;
  auto note = [&](const JavaFrame& /*frame*/) { is_found = true; };
  const ThreadList list(&thread);
  list.handshake(list.threads(), [&](Thread& other) {
    if (&other != &thread) visit_suspect_frames(other, note, note);
  });
  return is_found;
}

// Makes sure that the thread checks the scope before its next access. Gives whether it is in the middle of one.
bool examine_thread(Thread& self, Thread& other, Ref<> scope) {
  bool is_accessing = false;
  visit_suspect_frames(
      other, [&](const JavaFrame& frame) { drop_hoisted_check(other, frame); },
      [&](const JavaFrame& frame) { is_accessing = is_accessing || holds_scope(self, frame, scope); });
  return is_accessing;
}

using ThreadFilter = FunctionRef<bool(Thread*)>;

// The threads that are in the middle of an access, out of those that the filter picks.
std::vector<Thread*> accessing_threads(Thread& thread, Handle<> scope, ThreadFilter is_suspect) {
  std::vector<Thread*> accessing;
  if (!has_any_thread_suspect_frames(thread)) return accessing;
  at_safepoint(thread, "CloseScopedMemory", [&](std::span<Thread* const> threads) {
    for (Thread* other : threads) {
      if (other == &thread || !is_suspect(other)) continue;
      const bool is_accessing = examine_thread(thread, *other, scope);
      if (is_accessing) accessing.push_back(other);
    }
  });
  return accessing;
}

constexpr auto kAnyThread = [](Thread* /*thread*/) { return true; };

// On JDK 17 and 21, the scope stays open if this gives false.
bool close_if_unused(Thread& thread, Handle<> /*access*/, Handle<> scope) {
  return accessing_threads(thread, scope, kAnyThread).empty();
}

// On JDK 25 it cannot fail, and the memory is freed once it returns. So each access that is under way may end first,
// and the next one throws. A thread that has once been seen outside an access cannot get past the check again.
void close_after_accesses(Thread& thread, Handle<> /*access*/, Handle<> scope) {
  constexpr int64_t kFirstPauseNanos = 20'000, kLongestPauseNanos = 5'000'000;
  std::vector<Thread*> accessing = accessing_threads(thread, scope, kAnyThread);
  for (int64_t pause = kFirstPauseNanos; !accessing.empty(); pause = std::min(2 * pause, kLongestPauseNanos)) {
    {
      const Stopped stopped(thread);
      Parker().park(monotonic_nanos() + pause);
    }
    accessing =
        accessing_threads(thread, scope, [&](Thread* other) { return std::ranges::count(accessing, other) != 0; });
  }
}

constexpr BuiltinRow kScopedMemoryNatives[] = {
    builtin<KnownMethod::ScopedMemoryAccess_registerNatives, no_effect>,
    builtin<KnownMethod::ScopedMemoryAccess_closeScope0_incubating, close_if_unused>,
    builtin<KnownMethod::ScopedMemoryAccess_closeScope0_refusing, close_if_unused>,
    builtin<KnownMethod::ScopedMemoryAccess_closeScope0, close_after_accesses>,
};

}  // namespace

BuiltinTable scoped_memory_natives() { return kScopedMemoryNatives; }

}  // namespace ijen
