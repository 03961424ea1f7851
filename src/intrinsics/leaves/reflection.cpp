// The hot questions about classes, arrays, monitors and strings. As native methods they would each build a frame.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/fresh_objects.h"
#include "object/known.h"
#include "runtime/monitors.h"
#include "runtime/strings.h"

namespace ijen::leaves {
namespace {

Value superclass_of(Ref<> mirror) {
  const Class& klass = class_of_mirror(mirror);
  const Class* super = klass.is_interface() ? nullptr : klass.super.get();
  return super != nullptr ? Ref<>(super->mirror) : nullptr;
}

Value modifiers_of(Ref<> mirror) { return int32_t{class_of_mirror(mirror).modifiers}; }

Value access_flags_of(Ref<> mirror) { return mirror ? Value(class_of_mirror(mirror).flags) : kDeclined; }

Value length_of(Ref<Array> array) { return array && array->klass().is_array() ? Value(array->length()) : kDeclined; }

Value new_array_of(Ref<> element_mirror, int32_t length) {
  Class* array_class = element_mirror ? class_of_mirror(element_mirror).array_class.acquire() : nullptr;
  if (array_class == nullptr) return kDeclined;
  const auto array = try_allocate_array<Array>(*array_class, length);
  return array ? Value(array) : kDeclined;
}

Value holds_lock(Ref<> object) { return object ? Value(holds_monitor(*Thread::current(), object)) : kDeclined; }

Value is_hidden(Ref<> mirror) { return class_of_mirror(mirror).has(trait::kHidden); }

// Waking a virtual thread leaves work for the return from a native method.
template <bool all>
Value notify_waiters(Ref<> object) {
  if (!holds_monitor(*Thread::current(), object) || has_had_unmounted_sleepers()) return kDeclined;
  notify_sleepers(object, all);
  return {};
}

Value interned_string(Ref<> string) { return intern(string); }

}  // namespace

Leaf superclass_leaf() { return {superclass_of, kOnlyReads}; }
Leaf modifiers_leaf() { return {modifiers_of, kOnlyReads}; }
Leaf access_flags_leaf() { return {access_flags_of, kMayDecline | kOnlyReads}; }
Leaf array_length_leaf() { return {length_of, kMayDecline | kOnlyReads}; }
Leaf new_array_leaf() { return {new_array_of, kMayDecline}; }
Leaf holds_lock_leaf() { return {holds_lock, kMayDecline | kOnlyReads}; }
Leaf is_hidden_leaf() { return {is_hidden, kOnlyReads}; }
Leaf notify_leaf() { return {notify_waiters<false>, kMayDecline}; }
Leaf notify_all_leaf() { return {notify_waiters<true>, kMayDecline}; }
Leaf intern_leaf() { return {interned_string, kOnlyReads}; }

}  // namespace ijen::leaves
