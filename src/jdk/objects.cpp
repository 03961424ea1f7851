// The natives of Object, String, the floating-point boxes and java.lang.ref.
#include <cmath>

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

constexpr const char* kObject = "java/lang/Object";
constexpr const char* kReference = "java/lang/ref/Reference";

constexpr BuiltinRow kObjectNatives[] = {
    {kObject, "getClass", nullptr, builtin<get_class>},
    {kObject, "hashCode", nullptr, builtin<hash_code>},
    {kObject, "clone", nullptr, builtin<clone_object>},
    {kObject, "notify", nullptr, builtin<notify_one>},
    {kObject, "notifyAll", nullptr, builtin<notify_all>},
    {kObject, "wait", nullptr, builtin<wait_on_monitor>},
    {"java/lang/System", "identityHashCode", nullptr, builtin<hash_code>},
    {"java/lang/String", "intern", nullptr, builtin<intern_string>},
    {"java/lang/StringUTF16", "isBigEndian", nullptr, no_effect},
    {"java/lang/Float", "floatToRawIntBits", nullptr, same_bits},
    {"java/lang/Float", "intBitsToFloat", nullptr, same_bits},
    {"java/lang/Double", "doubleToRawLongBits", nullptr, same_bits},
    {"java/lang/Double", "longBitsToDouble", nullptr, same_bits},
    {"java/lang/StrictMath", "sqrt", nullptr, builtin<square_root>},
    {kReference, "refersTo0", nullptr, builtin<refers_to>},
    {kReference, "clear0", nullptr, builtin<clear_reference>},
    {kReference, "getAndClearReferencePendingList", nullptr, builtin<take_pending>},
    {kReference, "hasReferencePendingList", nullptr, builtin<has_pending>},
    {kReference, "waitForReferencePendingList", nullptr, builtin<heap::wait_for_pending_references>},
    {"java/lang/ref/PhantomReference", "refersTo0", nullptr, builtin<refers_to>},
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

}  // namespace ijen
