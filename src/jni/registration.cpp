// JNI: binding native methods to C functions.
#include "execution/superseding.h"
#include "jni/table.h"
#include "loading/loader.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "object/observer.h"
#include "runtime/exceptions.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

namespace ijen::jni {
namespace {

Throws<Method*> find_native_method(Thread& thread, Class& klass, const JNINativeMethod& native) {
  Method* method = klass.file != nullptr ? lookup_method(klass, Name(native.name), Name(native.signature)) : nullptr;
  if (method == nullptr) {
    // The descriptor may be malformed, so it is not spelled out as source.
    return raise(thread, JavaError::NoSuchMethod, "Method '{}.{}{}' name or signature does not match",
                 klass.java_name(), native.name, native.signature);
  }
  if (!method->is(acc::kNative) && observer != nullptr) {
    for (const std::string& name : observer->wrapped_names(native.name)) {
      Method* wrapped = lookup_method(klass, Name(name), Name(native.signature));
      if (wrapped != nullptr && wrapped->is(acc::kNative)) method = wrapped;
    }
  }
  if (method->is(acc::kNative)) return method;
  return raise(thread, JavaError::NoSuchMethod, "Method '{}' is not declared as native", method->source_name());
}

// The JDK's own registrations name functions that do what the built-in natives do.
bool is_called_by_own_class(const Thread& thread, const Method& method) {
  const JavaFrame caller(thread.anchor);
  return caller && caller.method().holder == method.holder;
}

// Null unbinds it.
void bind_native(Thread& thread, Method& method, void* function) {
  method.extras().jni_function = function;
  const bool replaces_built_in = function != nullptr && !is_called_by_own_class(thread, method);
  if (!method.holder->loader->is_boot() || !(replaces_built_in || method.has_mark(Method::kRewritten))) return;
  at_safepoint(thread, "RegisterNatives",
               [&](std::span<Thread* const> /*threads*/) { withdraw_built_in(method.current()); });
}

Throws<> register_native(Thread& thread, Class& klass, const JNINativeMethod& native) {
  Method* method = TRY(find_native_method(thread, klass, native));
  void* function = observer != nullptr ? observer->binding_native(thread, *method, native.fnPtr) : native.fnPtr;
  bind_native(thread, method->current(), function);
  return {};
}

jint register_natives(Thread& thread, Class& klass, const JNINativeMethod* natives, jint count) {
  for (jint i = 0; i < count; ++i) {
    if (!register_native(thread, klass, natives[i]).ok()) return JNI_ERR;
  }
  return JNI_OK;
}

jint unregister_natives(Thread& thread, Class& klass) {
  for (Method& method : klass.methods()) {
    if (method.is(acc::kNative)) bind_native(thread, method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void bind_registration(Table& table) {
  bind<register_natives>(table.RegisterNatives);
  bind<unregister_natives>(table.UnregisterNatives);
}

}  // namespace ijen::jni
