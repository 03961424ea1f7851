// The natives of Object, String, the floating-point boxes and java.lang.ref.
#include <cmath>

#include "base/settings.h"
#include "continuations/monitor_waits.h"
#include "heap/heap.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

Ref<> get_class(Thread& /*thread*/, Handle<> object) { return object->klass().mirror; }
int32_t hash_code(Thread& thread, Handle<> object) { return identity_hash(thread, object); }
Throws<> notify_one(Thread& thread, Handle<> object) { return notify_monitor(thread, object, false); }
Throws<> notify_all(Thread& thread, Handle<> object) { return notify_monitor(thread, object, true); }
Ref<> intern_string(Thread& /*thread*/, Handle<> string) { return string ? intern(string.get()) : nullptr; }

Value same_bits(Thread& /*thread*/, Method& /*method*/, Value* arguments) { return *arguments; }
double square_root(Thread& /*thread*/, double number) { return std::sqrt(number); }

bool refers_to(Thread& /*thread*/, Handle<> reference, Handle<> object) {
  return barrier::peek_weak(known::Reference_referent.address(reference)) == object.get();
}

void clear_reference(Thread& /*thread*/, Handle<> reference) {
  barrier::clear_weak(known::Reference_referent.address(reference));
}

Ref<> take_pending(Thread& /*thread*/) { return heap::take_pending_references(); }
bool has_pending(Thread& /*thread*/) { return heap::has_pending_references(); }

bool is_finalization_enabled(Thread& /*thread*/) { return settings.finalization_is_enabled; }

constexpr BuiltinRow kObjectNatives[] = {
    builtin<KnownMethod::Object_getClass, get_class>,
    builtin<KnownMethod::Object_hashCode, hash_code>,
    builtin<KnownMethod::Object_clone, clone_object>,
    builtin<KnownMethod::Object_notify, notify_one>,
    builtin<KnownMethod::Object_notifyAll, notify_all>,
    builtin<KnownMethod::Object_wait, wait_on_monitor>,
    builtin<KnownMethod::Object_wait0, continuations::wait_or_unmount>,
    builtin<KnownMethod::System_identityHashCode, hash_code>,
    builtin<KnownMethod::String_intern, intern_string>,
    builtin<KnownMethod::StringUTF16_isBigEndian, no_effect>,
    builtin<KnownMethod::Float_floatToRawIntBits, same_bits>,
    builtin<KnownMethod::Float_intBitsToFloat, same_bits>,
    builtin<KnownMethod::Double_doubleToRawLongBits, same_bits>,
    builtin<KnownMethod::Double_longBitsToDouble, same_bits>,
    builtin<KnownMethod::StrictMath_sqrt, square_root>,
    builtin<KnownMethod::Reference_refersTo0, refers_to>,
    builtin<KnownMethod::Reference_clear0, clear_reference>,
    builtin<KnownMethod::Reference_getAndClearReferencePendingList, take_pending>,
    builtin<KnownMethod::Reference_hasReferencePendingList, has_pending>,
    builtin<KnownMethod::Reference_waitForReferencePendingList, heap::wait_for_pending_references>,
    builtin<KnownMethod::PhantomReference_refersTo0, refers_to>,
    builtin<KnownMethod::PhantomReference_clear0, clear_reference>,
    builtin<KnownMethod::Finalizer_isFinalizationEnabled, is_finalization_enabled>,
    builtin<KnownMethod::Finalizer_reportComplete, no_effect>,
};

}  // namespace

BuiltinTable object_natives() { return kObjectNatives; }

EXPORT(JVM_IHashCode, hash_code, 1)
EXPORT(JVM_Clone, clone_object, 1)
EXPORT(JVM_MonitorNotify, notify_one, 1)
EXPORT(JVM_MonitorNotifyAll, notify_all, 1)
EXPORT(JVM_MonitorWait, wait_on_monitor, 2)
EXPORT(JVM_InternString, intern_string, 1)
EXPORT(JVM_ReferenceRefersTo, refers_to, 2)
EXPORT(JVM_PhantomReferenceRefersTo, refers_to, 2)
EXPORT(JVM_ReferenceClear, clear_reference, 1)
EXPORT(JVM_GetAndClearReferencePendingList, take_pending, 0)
EXPORT(JVM_HasReferencePendingList, has_pending, 0)
EXPORT(JVM_WaitForReferencePendingList, heap::wait_for_pending_references, 0)

EXPORT(JVM_IsFinalizationEnabled, is_finalization_enabled, 0)

// HotSpot counts finalizations here, for its flight recorder.
IJEN_EXPORT void JVM_ReportFinalizationComplete() {}

}  // namespace ijen
