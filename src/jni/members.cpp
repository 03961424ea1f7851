// JNI: fields, methods and constructors.
#include "classfile/descriptor.h"
#include "jdk/reflection.h"
#include "jni/given_arguments.h"
#include "jni/member_ids.h"
#include "jni/table.h"
#include "loading/initialize.h"
#include "loading/resolve.h"
#include "object/dispatch.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

namespace ijen::jni {
namespace {

template <bool is_static>
Throws<jfieldID> find_field(Thread& thread, Class& klass, const char* name, const char* descriptor) {
  const KeepException keep(thread);
  TRY(initialize_class(thread, klass));
  Field* field = klass.file != nullptr ? lookup_field(klass, Name(name), Name(descriptor)) : nullptr;
  if (field != nullptr && field->is_static() == is_static) return id_of(*field);
  if (is_static) return raise(thread, JavaError::NoSuchField, name);
  return raise(thread, JavaError::NoSuchField, "{}.{} {}", klass.java_name(), name, descriptor);
}

template <bool is_static>
Throws<jmethodID> find_method(Thread& thread, Class& klass, const char* name, const char* descriptor) {
  const KeepException keep(thread);
  if (name == nullptr) name = "<init>";
  TRY(initialize_class(thread, klass));
  Method* method = nullptr;
  if (!klass.is_primitive()) {
    const bool is_inherited = name[0] != '<';
    method = is_inherited ? lookup_method(klass, Name(name), Name(descriptor))
                          : klass.declared_method(Name(name), Name(descriptor));
  }
  if (method != nullptr && method->is_static() == is_static) return id_of(*method);
  return raise(thread, JavaError::NoSuchMethod, "{}{}.{}{}", is_static ? "static " : "", klass.descriptor(), name,
               descriptor);
}

Throws<jfieldID> from_reflected_field(Thread& thread, Handle<> reflected) {
  const KeepException keep(thread);
  Field& field = field_of_reflected(reflected);
  TRY(initialize_class(thread, *field.holder));
  return id_of(field);
}

Throws<jmethodID> from_reflected_method(Thread& thread, Handle<> reflected) {
  const KeepException keep(thread);
  Method& method = method_of_reflected(reflected);
  TRY(initialize_class(thread, *method.holder));
  return id_of(method);
}

Throws<Ref<>> to_reflected_field(Thread& thread, jclass /*klass*/, jfieldID id, jboolean /*is_static*/) {
  const KeepException keep(thread);
  return reflect_field(thread, field_of(id));
}

Throws<Ref<>> to_reflected_method(Thread& thread, jclass /*klass*/, jmethodID id, jboolean /*is_static*/) {
  const KeepException keep(thread);
  return reflect_method(thread, method_of(id));
}

// The same functions serve static fields, whose object is not looked at.
Ref<> owner_of(const Field& field, Handle<> object) { return field.is_static() ? mirror_of(*field.holder) : object; }

template <class T>
T get_field(Thread& /*thread*/, Handle<> object, jfieldID id) {
  return owner_of(field_of(id), object)->get<T>(field_of(id).offset);
}

Ref<> get_reference_field(Thread& /*thread*/, Handle<> object, jfieldID id) {
  return load_any_reference(owner_of(field_of(id), object), field_of(id).offset);
}

void store(Handle<> object, const Field& field, Value value) {
  owner_of(field, object)->set_value(field.type(), field.offset, value);
  if (field.is(acc::kVolatile)) std::atomic_thread_fence(std::memory_order_seq_cst);
}

template <class T>
void set_field(Thread& /*thread*/, Handle<> object, jfieldID id, T value) {
  store(object, field_of(id), value);
}

void set_reference_field(Thread& /*thread*/, Handle<> object, jfieldID id, Handle<> value) {
  store(object, field_of(id), value.get());
}

Argument argument_of(Thread& thread, BasicType type, jvalue value) {
  switch (type) {
    case BasicType::Boolean: return value.z != 0;
    case BasicType::Byte: return int32_t{value.b};
    case BasicType::Char: return int32_t{value.c};
    case BasicType::Short: return int32_t{value.s};
    case BasicType::Int: return value.i;
    case BasicType::Long: return value.j;
    case BasicType::Float: return value.f;
    case BasicType::Double: return value.d;
    default: return handle_of(thread, value.l);
  }
}

enum class Dispatch : uint8_t { Virtual, Exact };

Throws<Value> call(Thread& thread, Dispatch dispatch, Handle<> receiver, Method& method, GivenArguments given) {
  const KeepException keep(thread);
  if (!method.is_static() && !receiver) return raise(thread, JavaError::NullPointer);
  // Getting the ID has begun the initialization, unless JVMTI gave it. The call does not wait for that to end.
  const ClassState state = method.holder->state;
  if (method.is_static() && (state == ClassState::Loaded || state == ClassState::Linked))
    TRY(initialize_class(thread, *method.holder));
  auto* arguments = static_cast<Argument*>(alloca(method.info->argument_slots * sizeof(Argument)));
  size_t count = 0;
  if (!method.is_static()) arguments[count++] = receiver;
  for (const std::string_view parameter : Parameters(method.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    arguments[count++] = argument_of(thread, type, given.next(type));
  }
  const bool dispatches = dispatch == Dispatch::Virtual && method.is_dispatched();
  return (dispatches ? call_virtual : call_java)(thread, method, Arguments(arguments, count));
}

template <class T>
Throws<T> call_for(Thread& thread, Dispatch dispatch, Handle<> receiver, jmethodID id, GivenArguments given) {
  [[maybe_unused]] const Value result = TRY(call(thread, dispatch, receiver, method_of(id), given));
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return result.as<T>();
  }
}

Throws<Ref<>> allocate(Thread& thread, Class& klass) {
  const KeepException keep(thread);
  if (klass.file == nullptr || klass.is(acc::kInterface | acc::kAbstract)) {
    return raise_text(thread, JavaError::InstantiationException, klass.java_name());
  }
  if (klass.kind == ClassKind::Mirror) return raise_text(thread, JavaError::IllegalAccessException, klass.java_name());
  TRY(initialize_class(thread, klass));
  return new_instance(thread, klass);
}

Throws<Ref<>> construct(Thread& thread, Class& klass, jmethodID id, GivenArguments given) {
  const KeepException keep(thread);
  const Handle<> object = make_handle(thread, TRY(allocate(thread, klass)));
  TRY(call(thread, Dispatch::Exact, object, method_of(id), given));
  return object.get();
}

// NOLINTBEGIN(cert-dcl50-cpp): JNI's own signatures.
template <class Result, class T>
struct Calls {
  template <class Target, class List>
  static Result any(JNIEnv* env, Target target, jmethodID id, List list) {
    return from_native<call_for<T>>(env, Dispatch::Virtual, target, id, list);
  }
  template <class List>
  static Result exact(JNIEnv* env, jobject receiver, jclass /*klass*/, jmethodID id, List list) {
    return from_native<call_for<T>>(env, Dispatch::Exact, receiver, id, list);
  }
  template <class Target>
  static Result any_variadic(JNIEnv* env, Target target, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const EndList end{list};
    return any(env, target, id, list);
  }
  static Result exact_variadic(JNIEnv* env, jobject receiver, jclass klass, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const EndList end{list};
    return exact(env, receiver, klass, id, list);
  }
};

jobject construct_variadic(JNIEnv* env, jclass klass, jmethodID id, ...) {
  va_list list;
  va_start(list, id);
  const EndList end{list};
  return from_native<construct>(env, klass, id, list);
}
// NOLINTEND(cert-dcl50-cpp)

}  // namespace

void bind_members(Table& table) {
  bind<find_field<false>>(table.GetFieldID);
  bind<find_field<true>>(table.GetStaticFieldID);
  bind<find_method<false>>(table.GetMethodID);
  bind<find_method<true>>(table.GetStaticMethodID);
  bind<from_reflected_field>(table.FromReflectedField);
  bind<from_reflected_method>(table.FromReflectedMethod);
  bind<to_reflected_field>(table.ToReflectedField);
  bind<to_reflected_method>(table.ToReflectedMethod);
  bind<allocate>(table.AllocObject);
  bind<construct>(table.NewObjectA);
  bind<construct>(table.NewObjectV);
  table.NewObject = construct_variadic;

#define BIND_CALLS(Type, Result, T)                                      \
  table.Call##Type##Method = Calls<Result, T>::any_variadic;             \
  table.Call##Type##MethodA = Calls<Result, T>::any;                     \
  table.Call##Type##MethodV = Calls<Result, T>::any;                     \
  table.CallStatic##Type##Method = Calls<Result, T>::any_variadic;       \
  table.CallStatic##Type##MethodA = Calls<Result, T>::any;               \
  table.CallStatic##Type##MethodV = Calls<Result, T>::any;               \
  table.CallNonvirtual##Type##Method = Calls<Result, T>::exact_variadic; \
  table.CallNonvirtual##Type##MethodA = Calls<Result, T>::exact;         \
  table.CallNonvirtual##Type##MethodV = Calls<Result, T>::exact;
#define BIND_FIELDS(Type, getter, setter)     \
  bind<getter>(table.Get##Type##Field);       \
  bind<getter>(table.GetStatic##Type##Field); \
  bind<setter>(table.Set##Type##Field);       \
  bind<setter>(table.SetStatic##Type##Field);
#define BIND_PRIMITIVE(Type, T) BIND_CALLS(Type, T, T) BIND_FIELDS(Type, get_field<T>, set_field<T>)
  IJEN_JNI_PRIMITIVES(BIND_PRIMITIVE)
  BIND_CALLS(Void, void, void)
  BIND_CALLS(Object, jobject, Ref<>)
  BIND_FIELDS(Object, get_reference_field, set_reference_field)
#undef BIND_PRIMITIVE
#undef BIND_FIELDS
#undef BIND_CALLS
}

}  // namespace ijen::jni
