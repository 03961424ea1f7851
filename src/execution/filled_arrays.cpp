#include "execution/filled_arrays.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "debugging/locals.h"
#include "loading/replaced_methods.h"
#include "object/known.h"
#include "object/observer.h"
#include "runtime/allocation.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// Optimized code has an allocation and a copy in the place of such a call.
bool is_at_call_of_clone(const JavaFrame& frame) {
  const Instruction instruction(frame.method().code().data(), frame.bci());
  return instruction.op() == Op::invokevirtual &&
         frame.method().file().member(instruction.pool_index()).name == "clone";
}

// The methods of Arrays that copy into a new array take the original first, and then any index to start at. Until
// they have copied, they can only throw, which drops the new array.
int64_t elements_to_copy(Thread& thread, const JavaFrame& frame) {
  const std::string_view name = frame.method().name().text();
  if (!name.starts_with("copyOf") || !may_take_over(JdkWork::Arrays)) return 0;
  HandleScope scope(thread);
  const debugging::LocalReading original(scope, &thread, frame, FrameSlot{0});
  if (original.awaits_objects() || !original.value().ref()) return 0;
  const int64_t length = original.value().ref<Array>()->length();
  if (!name.starts_with("copyOfRange")) return length;
  return length - debugging::LocalReading(scope, &thread, frame, FrameSlot{1}).value().as<int32_t>();
}

int32_t elements_to_fill(Thread& thread, int32_t length) {
  const JavaFrame frame(thread.anchor);
  const Method& method = frame.method();
  if (code_is_debuggable || method.has_mark(Method::kRewritten)) return 0;
  if (is_at_call_of_clone(frame)) return length;
  // It serves the concatenation of strings.
  if (is_method(method, KnownMethod::Unsafe_allocateUninitializedArray0)) return may_take_over(method) ? length : 0;
  if (method.holder->known_id != KnownClass::Arrays) return 0;
  return static_cast<int32_t>(std::clamp<int64_t>(elements_to_copy(thread, frame), 0, length));
}

}  // namespace

Throws<Ref<Array>> new_array_for_caller(Thread& thread, Class& array_class, int32_t length) {
  const bool may_pay = array_class.kind == ClassKind::PrimitiveArray && length > 0 &&
                       Array::size_for(array_class.element_type, length) > kLargeArraySize;
  return new_array_to_fill(thread, array_class, length, may_pay ? elements_to_fill(thread, length) : 0);
}

}  // namespace ijen
