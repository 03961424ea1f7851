// The class library has checked access before it comes here.
#include "jdk/invocation.h"

#include <vector>

#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/reflection.h"
#include "jdk/widening.h"
#include "loading/initialize.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

// `types` holds mirrors. Only a failure is a safepoint.
Throws<> convert_arguments(Thread& thread, Ref<ObjectArray> types, Ref<ObjectArray> given, std::vector<Argument>& out) {
  const int32_t count = types->length();
  if (count != (given ? given->length() : 0)) {
    return raise(thread, JavaError::IllegalArgument, "wrong number of arguments");
  }
  out.reserve(out.size() + count);
  for (int32_t i = 0; i < count; ++i) {
    const Class& type = class_of_mirror(types->at(i));
    const Ref<> argument = given->at(i);
    if (type.is_primitive()) {
      const Value value = TRY(unbox_as(thread, argument, type.element_type));
      out.emplace_back(type.element_type, value);
    } else if (!argument || argument->klass().is_subtype_of(type)) {
      out.emplace_back(make_handle(thread, argument));
    } else {
      return raise_argument_mismatch(thread);
    }
  }
  return {};
}

Throws<Ref<>> invoke_method(Thread& thread, Handle<> reflected, Handle<> receiver, Handle<ObjectArray> given) {
  Method& method = method_of_reflected(reflected);
  TRY(initialize_class(thread, *method.holder));
  std::vector<Argument> converted;
  if (!method.is_static()) {
    if (!receiver) return raise(thread, JavaError::NullPointer);
    if (!receiver->klass().is_subtype_of(*method.holder)) {
      return raise(thread, JavaError::IllegalArgument, "object is not an instance of declaring class");
    }
    converted.emplace_back(receiver);
  }
  TRY(convert_arguments(thread, known::ReflectMethod_parameterTypes.get(reflected), given, converted));

  const Arguments arguments(converted.data(), converted.size());
  Throws<Value> result = (method.is_static() ? call_java : call_virtual)(thread, method, arguments);
  if (!result.ok()) return wrap_pending(thread, JavaError::InvocationTarget);
  return box(thread, method.info->result, result.take());
}

Throws<Ref<>> invoke_constructor(Thread& thread, Handle<> reflected, Handle<ObjectArray> given) {
  Method& constructor = method_of_reflected(reflected);
  const Handle<> object = make_handle(thread, TRY(instantiate(thread, *constructor.holder)));
  std::vector<Argument> converted{object};
  TRY(convert_arguments(thread, known::ReflectConstructor_parameterTypes.get(reflected), given, converted));
  if (!call_java(thread, constructor, Arguments(converted.data(), converted.size())).ok()) {
    return wrap_pending(thread, JavaError::InvocationTarget);
  }
  return object.get();
}

constexpr BuiltinRow kInvocationNatives[] = {
    builtin<KnownMethod::NativeMethodAccessorImpl_invoke0, invoke_method>,
    builtin<KnownMethod::NativeConstructorAccessorImpl_newInstance0, invoke_constructor>,
    builtin<KnownMethod::NativeMethodAccessor_invoke0, invoke_method>,
    builtin<KnownMethod::NativeConstructorAccessor_newInstance0, invoke_constructor>,
};

}  // namespace

Throws<Ref<>> instantiate(Thread& thread, Class& klass) {
  if (klass.is_primitive()) return raise(thread, JavaError::InstantiationException);
  if (klass.is_array() || klass.is(acc::kAbstract | acc::kInterface)) {
    return raise_text(thread, JavaError::InstantiationException, klass.java_name());
  }
  if (klass.kind == ClassKind::Mirror) return raise_text(thread, JavaError::IllegalAccessException, klass.java_name());
  TRY(initialize_class(thread, klass));
  return new_instance(thread, klass);
}

BuiltinTable invocation_natives() { return kInvocationNatives; }

EXPORT(JVM_InvokeMethod, invoke_method, 3)
EXPORT(JVM_NewInstanceFromConstructor, invoke_constructor, 2)

}  // namespace ijen
