// The natives behind continuations, virtual threads and scoped values.
#include "runtime/virtual_threads.h"
#include "continuations/freeze.h"
#include "debugging/locals.h"
#include "deoptimization/site_contents.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/thread_snapshot.h"
#include "object/vm_events.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "runtime/unblocking.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

Ref<> current_carrier(Thread& thread) { return thread.java.object; }

void set_current_thread(Thread& thread, Handle<> /*carrier*/, Handle<> current) { thread.java.current = current; }

Ref<> scoped_value_cache(Thread& thread) { return thread.java.scoped_value_cache; }

void set_scoped_value_cache(Thread& thread, Handle<> cache) { thread.java.scoped_value_cache = cache; }

// Thread and ScopedValue.Carrier each have methods of this name, whose first parameter is the bindings.
bool binds_scoped_values(const Method& method) {
  const KnownClass holder = method.holder->known_id;
  return (holder == KnownClass::Thread || holder == KnownClass::ScopedValueCarrier) &&
         method.name() == known::name_of(KnownMethod::Thread_runWith);
}

// The JDK asks after a StackOverflowError, which may have struck while it was changing the thread's bindings.
Throws<Ref<>> find_scoped_value_bindings(Thread& thread) {
  constexpr FrameSlot kBindings{1};
  for (const JavaFrame& frame : JavaStack(thread)) {
    if (!binds_scoped_values(frame.method())) continue;
    if (frame.optimized_site() == nullptr) return frame.local(kBindings).ref();
    HandleScope handles(thread);
    SiteContents contents(handles, frame);
    TRY(contents.make_objects(thread));
    return contents.value_of(contents.scopes.rbegin()[debugging::scope_of(frame)].slots[kBindings]).ref();
  }
  return nullptr;
}

bool are_continuations_supported(Thread& /*thread*/) { return true; }

Throws<int32_t> yield_continuation(Thread& thread) { return static_cast<int32_t>(TRY(continuations::yield(thread))); }

int32_t why_pinned(Thread& thread, Handle<> scope) {
  return static_cast<int32_t>(continuations::why_pinned(thread, scope));
}

// An entry starts its own count, so outside a continuation these have no effect.
void pin(Thread& thread) { ++thread.java.pin_count; }

Throws<> unpin(Thread& thread) {
  if (thread.java.pin_count != 0) {
    --thread.java.pin_count;
  } else if (thread.java.continuation != nullptr) {
    return raise(thread, JavaError::IllegalState, "not pinned");
  }
  return {};
}

template <SwitchStep step>
void report(Thread& thread) {
  report_switch(thread, step);
}

template <SwitchStep first, SwitchStep second>
void report_either(Thread& thread, Handle<> /*virtual_thread*/, bool is_first) {
  report_switch(thread, is_first ? first : second);
}

void note_unmount(Thread& thread, Handle<> /*virtual_thread*/, bool begins) {
  if (!begins && thread.java.owes_unblocking) unblock_on_carrier(thread);
  report_switch(thread, begins ? SwitchStep::Unmounting : SwitchStep::Unmounted);
}

void defer_suspension(Thread& thread, bool defers) {
  report_switch(thread, defers ? SwitchStep::DeferringSuspension : SwitchStep::AllowingSuspension);
}

void report_pinning(Thread& /*thread*/, Handle<> operation) {
  if (events::is_wanted<events::WasPinned>()) events::report(events::WasPinned{to_utf8(operation)});
}

constexpr BuiltinRow kVirtualThreadNatives[] = {
    builtin<KnownMethod::Thread_currentCarrierThread, current_carrier>,
    builtin<KnownMethod::Thread_setCurrentThread, set_current_thread>,
    builtin<KnownMethod::Thread_scopedValueCache, scoped_value_cache>,
    builtin<KnownMethod::Thread_setScopedValueCache, set_scoped_value_cache>,
    builtin<KnownMethod::Thread_findScopedValueBindings, find_scoped_value_bindings>,
    builtin<KnownMethod::Thread_ensureMaterializedForStackWalk, no_effect>,
    builtin<KnownMethod::ContinuationSupport_isSupported0, are_continuations_supported>,
    builtin<KnownMethod::Continuation_registerNatives, no_effect>,
    builtin<KnownMethod::Continuation_doYield, yield_continuation>,
    builtin<KnownMethod::Continuation_isPinned0, why_pinned>,
    builtin<KnownMethod::Continuation_pin, pin>,
    builtin<KnownMethod::Continuation_unpin, unpin>,
    builtin<KnownMethod::VirtualThread_registerNatives, no_effect>,
    builtin<KnownMethod::VirtualThread_takeVirtualThreadListToUnblock, take_threads_to_unblock>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiStart, report<SwitchStep::Started>>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiEnd, report<SwitchStep::Ending>>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiMount, report_either<SwitchStep::Mounting, SwitchStep::Mounted>>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiUnmount, note_unmount>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiHideFrames, report_either<SwitchStep::Hiding, SwitchStep::Showing>>,
    builtin<KnownMethod::VirtualThread_notifyJvmtiDisableSuspend, defer_suspension>,
    builtin<KnownMethod::ThreadSnapshot_create, snapshot_of_thread>,
    builtin<KnownMethod::VirtualThread_postPinnedEvent, report_pinning>,
};

}  // namespace

BuiltinTable virtual_thread_natives() { return kVirtualThreadNatives; }

EXPORT_STATIC(JVM_CurrentCarrierThread, current_carrier, 0)
EXPORT(JVM_SetCurrentThread, set_current_thread, 2)
EXPORT_STATIC(JVM_ScopedValueCache, scoped_value_cache, 0)
EXPORT_STATIC(JVM_SetScopedValueCache, set_scoped_value_cache, 1)
EXPORT_STATIC(JVM_FindScopedValueBindings, find_scoped_value_bindings, 0)
EXPORT(JVM_CreateThreadSnapshot, snapshot_of_thread, 1)
EXPORT_STATIC(JVM_TakeVirtualThreadListToUnblock, take_threads_to_unblock, 0)

IJEN_EXPORT void JVM_EnsureMaterializedForStackWalk_func() {}
IJEN_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }
// Only the registerNatives of Continuation and VirtualThread would name these, and the VM has its own.
IJEN_EXPORT void JVM_RegisterContinuationMethods() {}
IJEN_EXPORT void JVM_VirtualThreadStart() {}
IJEN_EXPORT void JVM_VirtualThreadEnd() {}
IJEN_EXPORT void JVM_VirtualThreadMount() {}
IJEN_EXPORT void JVM_VirtualThreadUnmount() {}
IJEN_EXPORT void JVM_VirtualThreadHideFrames() {}
IJEN_EXPORT void JVM_VirtualThreadDisableSuspend() {}
IJEN_EXPORT void JVM_VirtualThreadPinnedEvent() {}

}  // namespace ijen
