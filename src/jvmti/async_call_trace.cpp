// AsyncGetCallTrace, which profilers call from their signal handlers. No header of the JDK declares it, so each of them
// has its own copy of these records.
#include <ucontext.h>

#include "jdk/entry.h"
#include "jvmti/ids.h"
#include "thread/async_walk.h"

namespace ijen::jvmti {

struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* env;
  jint frame_count;  // Or, below 0, why there are none.
  CallFrame* frames;
};

namespace {

// With HotSpot's numbers.
constexpr jint kNotWalkableOutsideJava = -4, kNotWalkableInJava = -6, kNoThread = -8;
constexpr jint kBciOfNativeMethod = -3;

// The walk writes its smaller frames at the start of the caller's array, so they are spread out from the last one.
void convert_in_place(CallFrame* frames, int count) {
  static_assert(sizeof(SampledFrame) <= sizeof(CallFrame));
  for (int i = count - 1; i >= 0; --i) {
    const SampledFrame frame = reinterpret_cast<const SampledFrame*>(frames)[i];
    frames[i] = {frame.tier == FrameTier::Native ? kBciOfNativeMethod : frame.bci, id_of(*frame.method)};
  }
}

}  // namespace

IJEN_EXPORT void AsyncGetCallTrace(CallTrace* trace, jint depth, void* context) {
  Thread* thread = Thread::current();
  if (thread == nullptr || trace->env != env_of(*thread)) {
    trace->frame_count = kNoThread;
    return;
  }
  // A native method may ask for its own stack, and needs no context for that.
  ucontext_t unused{};
  const std::span room(reinterpret_cast<SampledFrame*>(trace->frames), std::max(depth, 0));
  const WalkedStack stack =
      walk_interrupted_stack(*thread, context != nullptr ? *static_cast<ucontext_t*>(context) : unused, room);
  convert_in_place(trace->frames, stack.frame_count);
  trace->frame_count = stack.frame_count;
  if (stack.end == WalkedStack::End::Failed)
    trace->frame_count = stack.activity == Activity::Java ? kNotWalkableInJava : kNotWalkableOutsideJava;
}

}  // namespace ijen::jvmti
