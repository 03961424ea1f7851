// JNI: local, global and weak references, and monitors.
#include "jni/table.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "thread/root_table.h"

namespace ijen::jni {
namespace {

// As HotSpot's MaxJNILocalCapacity. A thread may in fact hold far more.
constexpr jint kLargestCapacity = 65536;

uintptr_t tag_of(jobject object) { return reinterpret_cast<uintptr_t>(object) & kRefTagMask; }
RootTable& table_for(uintptr_t tag) { return tag == kWeakRefTag ? weak_roots() : strong_roots(); }

template <uintptr_t tag>
jobject new_lasting(Thread& /*thread*/, Handle<> object) {
  return object ? reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(table_for(tag).add(object)) | tag) : nullptr;
}

void delete_lasting(Thread& /*thread*/, jobject object) {
  if (tag_of(object) != 0) table_for(tag_of(object)).remove(place_of(object));
}

Ref<> new_local(Thread& /*thread*/, Handle<> object) { return object; }

// Programs ask this to learn whether a weak reference's object has died, so it must not keep that alive.
bool is_same(Thread& /*thread*/, jobject first, jobject second) {
  auto peek = [](jobject object) { return object != nullptr ? barrier::peek_weak(place_of(object)) : Ref<>(); };
  return peek(first) == peek(second);
}

void delete_local(Thread& thread, jobject object) {
  if (object != nullptr && tag_of(object) == 0) thread.jni->remove(thread, place_of(object));
}

jint ensure_capacity(JNIEnv* /*env*/, jint capacity) {
  return capacity >= 0 && capacity <= kLargestCapacity ? JNI_OK : JNI_ERR;
}

// These two move the top of the handles, so they have no scope around them.
jint push_frame(JNIEnv* env, jint capacity) {
  const jint status = ensure_capacity(env, capacity);
  if (status == JNI_OK) thread_of(env).jni->push_frame(thread_of(env));
  return status;
}

jobject pop_frame(JNIEnv* env, jobject result) {
  Thread& thread = thread_of(env);
  const Running running(thread);
  const Ref<> kept = result != nullptr ? barrier::load_weak(place_of(result)) : Ref<>();
  thread.jni->pop_frame(thread);
  return new_local_ref(thread, kept);
}

// It is among the thread's handles, or is a native method's argument, or the class of a static one.
bool is_local_place(const Thread& thread, const StoredRef* place) {
  const auto address = reinterpret_cast<uintptr_t>(place);
  const bool is_in_java_frame = thread.anchor.frame != nullptr && address < thread.stack.base &&
                                address >= reinterpret_cast<uintptr_t>(thread.anchor.return_address);
  return (place >= thread.handles.base && place < thread.handles.top) || is_in_java_frame ||
         metaspace::contains(address);
}

jint enter(Thread& thread, Handle<> object) {
  if (!object) return status_of(raise(thread, JavaError::NullPointer));
  enter_monitor(thread, object);
  return JNI_OK;
}

jint leave(Thread& thread, Handle<> object) {
  if (!object) return status_of(raise(thread, JavaError::NullPointer));
  if (exit_monitor(thread, object)) return JNI_OK;
  return status_of(raise(thread, JavaError::IllegalMonitorState, "current thread is not owner"));
}

}  // namespace

jobjectRefType reference_kind(Thread& thread, jobject object) {
  const StoredRef* place = place_of(object);
  switch (tag_of(object)) {
    case kWeakRefTag: return weak_roots().contains(place) ? JNIWeakGlobalRefType : JNIInvalidRefType;
    case kGlobalRefTag: return strong_roots().contains(place) && *place ? JNIGlobalRefType : JNIInvalidRefType;
    case 0: return is_local_place(thread, place) && *place ? JNILocalRefType : JNIInvalidRefType;
    default: return JNIInvalidRefType;
  }
}

void bind_references(Table& table) {
  bind<new_lasting<kGlobalRefTag>>(table.NewGlobalRef);
  bind<new_lasting<kWeakRefTag>>(table.NewWeakGlobalRef);
  bind<delete_lasting>(table.DeleteGlobalRef);
  bind<delete_lasting>(table.DeleteWeakGlobalRef);
  bind<new_local>(table.NewLocalRef);
  bind<delete_local>(table.DeleteLocalRef);
  bind<is_same>(table.IsSameObject);
  bind<enter>(table.MonitorEnter);
  bind<leave>(table.MonitorExit);
  table.EnsureLocalCapacity = ensure_capacity;
  table.PushLocalFrame = push_frame;
  table.PopLocalFrame = pop_frame;
  bind<reference_kind>(table.GetObjectRefType);
}

}  // namespace ijen::jni
