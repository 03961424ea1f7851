#include "jvmti/jni_watch.h"

#include "jvmti/events.h"
#include "jvmti/frame_events.h"
#include "jvmti/frames.h"

namespace ijen::jvmti {
namespace {

std::optional<Value> stored_value(Thread& /*thread*/) { return std::nullopt; }
std::optional<Value> stored_value(Thread& thread, jobject object) { return Value(handle_of(thread, object).get()); }
template <class Number>
std::optional<Value> stored_value(Thread& /*thread*/, Number number) {
  return Value(number);
}

template <class... Stored>
void report_jni_use(jobject holder, jfieldID id, Stored... stored) {
  if (!is_wanted(sizeof...(stored) != 0 ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS)) return;
  Thread& thread = *Thread::current();
  const Running running(thread);
  // A debugger's own threads have no frames, and what they read is no event.
  Field* field = JavaFrame(thread.anchor) ? field_of_id(id) : nullptr;
  if (field == nullptr) return;
  report_field_event(thread, *field, field->is_static() ? Handle<>() : handle_of(thread, holder),
                     stored_value(thread, stored...));
}

// `place` gives each function a copy of its own.
template <auto place, class Result, class Holder, class... Stored>
void wrap_accessor(Result (*&entry)(JNIEnv*, Holder, jfieldID, Stored...)) {
  static constinit std::remove_reference_t<decltype(entry)> wrapped = nullptr;
  wrapped = entry;
  auto* wrapper = +[](JNIEnv* env, Holder holder, jfieldID id, Stored... stored) {
    report_jni_use(holder, id, stored...);
    return wrapped(env, holder, id, stored...);
  };
  __atomic_store_n(&entry, wrapper, __ATOMIC_RELEASE);  // Threads in native code go on calling through it.
}

template <auto... places>
void wrap_accessors(jniNativeInterface& table) {
  (wrap_accessor<places>(table.*places), ...);
}

}  // namespace

void watch_fields_in_jni(Thread& thread) {
  static constinit bool is_wrapped = false;
  if (std::exchange(is_wrapped, true)) return;
  using Jni = jniNativeInterface;
#define ACCESSORS(Type) \
  &Jni::Get##Type##Field, &Jni::Set##Type##Field, &Jni::GetStatic##Type##Field, &Jni::SetStatic##Type##Field
  wrap_accessors<ACCESSORS(Object), ACCESSORS(Boolean), ACCESSORS(Byte), ACCESSORS(Char), ACCESSORS(Short),
                 ACCESSORS(Int), ACCESSORS(Long), ACCESSORS(Float), ACCESSORS(Double)>(
      *static_cast<Jni*>(const_cast<void*>(thread.jni_functions)));
#undef ACCESSORS
}

}  // namespace ijen::jvmti
