// Which events are wanted, and calling an agent for one:
//
//   post(JVMTI_EVENT_CLASS_LOAD, &Callbacks::ClassLoad, thread, OwnThread(), mirror_of(klass));
#pragma once

#include <tuple>

#include "jdk/entry.h"
#include "jvmti/env.h"
#include "jvmti/ids.h"
#include "object/observer.h"

namespace ijen::jvmti {

// By any environment, for any thread.
inline constinit std::atomic<EventSet> wanted_events = 0;
inline bool is_wanted(jvmtiEvent event) {
  return (wanted_events.load(std::memory_order_relaxed) & event_bit(event)) != 0;
}

// Whether it is enabled and the phase allows it.
bool wants(const Env& env, const Thread& thread, jvmtiEvent event);
bool wants_everywhere(const Env& env, jvmtiEvent event);
// Whether its events need the interpreter for all of the thread's code.
bool needs_interpreting(const Thread& thread);

// After a change of what is enabled: tells the VM what to report. `thread` is running, or there is none yet.
void review_events(Thread* thread);

// Around a call of an agent: it gets local references of its own, and neither sees an exception nor leaves one.
class [[nodiscard]] Callback {
 public:
  explicit Callback(Thread& thread)
      : thread_(thread), frame_(thread), exception_(make_handle(thread, thread.take_exception())) {
    ++agent_thread(thread).callback_depth;
  }
  ~Callback() {
    --agent_thread(thread_).callback_depth;
    thread_.exception = exception_;
  }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;

 private:
  Thread& thread_;
  LocalFrame frame_;
  Handle<> exception_;
};

// Arguments that become local references or jvalues. A Handle<> does too.
struct OwnThread {};
struct TypedValue {
  TypedValue(HandleScope& scope, BasicType type, Value value)
      : number(value),
        object(type == BasicType::Reference ? scope.root(value.ref()) : nullptr),
        is_object(type == BasicType::Reference) {}
  Value number;
  Handle<> object;
  bool is_object;
};

namespace conversion {

struct LocalRef {
  template <class Reference>
  operator Reference*() const {
    return static_cast<Reference*>(reference);
  }
  jobject reference;
};

inline LocalRef to_c(Thread& thread, Handle<> object) { return {new_local_ref(thread, object)}; }
inline LocalRef to_c(Thread& thread, OwnThread /*tag*/) { return {new_local_ref(thread, thread.java.current)}; }
inline jlocation to_c(Thread& /*thread*/, Bci bci) { return bci; }
inline jvalue to_c(Thread& thread, const TypedValue& value) {
  return value.is_object ? jvalue{.l = new_local_ref(thread, value.object)} : jvalue{.j = value.number.as<jlong>()};
}
template <class Plain>
Plain to_c(Thread& /*thread*/, Plain value) requires std::is_scalar_v<Plain> {
  return value;
}

}  // namespace conversion

template <class Function, class Holder, class... Arguments>
void post_to(Env& env, Function Holder::*which, Thread& thread, const Arguments&... arguments) {
  const Function function = env.callbacks.*which;
  if (function == nullptr) return;
  const Callback callback(thread);
  const std::tuple converted{&env, env.seen_phase() != JVMTI_PHASE_PRIMORDIAL ? env_of(thread) : nullptr,
                             conversion::to_c(thread, arguments)...};
  const Stopped stopped(thread);
  std::apply(function, converted);
}

template <class Function, class Holder, class... Arguments>
void post(jvmtiEvent event, Function Holder::*which, Thread& thread, const Arguments&... arguments) {
  if (!is_wanted(event)) return;
  for (Env* env : Environments()) {
    if (wants(*env, thread, event)) post_to(*env, which, thread, arguments...);
  }
}

// For an event that has no thread and no JNI. The caller stays as it is, stopped or running.
template <class Function, class Holder, class... Arguments>
void post_plain(jvmtiEvent event, Function Holder::*which, Arguments... arguments) {
  for (Env* env : Environments()) {
    const Function function = env->callbacks.*which;
    if (function != nullptr && wants_everywhere(*env, event)) function(env, arguments...);
  }
}

}  // namespace ijen::jvmti
