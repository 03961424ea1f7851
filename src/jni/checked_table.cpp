// Which checks each JNI function gets under -Xcheck:jni.
#include <cstring>

#include "jni/checks.h"
#include "jni/given_arguments.h"
#include "jni/loans.h"
#include "jni/member_ids.h"

namespace ijen::jni {
namespace {

constinit Table unchecked{};

template <auto place>
constinit const char* name_at = nullptr;

// A rule takes the check and then the function's arguments.
template <auto place, auto rule, Leave leave, class Result, class... Given>
void wrap(Result (*&entry)(JNIEnv*, Given...), const char* name) {
  name_at<place> = name;
  entry = [](JNIEnv* env, Given... given) {
    rule(CallCheck(env, name_at<place>, leave), given...);
    return (unchecked.*place)(env, given...);
  };
}
#define WRAP(function, rule, leave) wrap<&Table::function, rule, Leave::leave>(table.function, #function)

constexpr auto kByTypes = []([[maybe_unused]] const CallCheck& check, auto... given) { (check.argument(given), ...); };
constexpr auto kFirstIsObject = [](const CallCheck& check, jobject object) { check.object(object); };
// The function itself throws for null, or for an object of another class.
constexpr auto kAnyReference = [](const CallCheck& check, jobject object) { check.reference(object); };
constexpr auto kAsksForException = [](const CallCheck& /*check*/) { CallCheck::note_exception_check(); };
constexpr auto kNamesClass = [](const CallCheck& check, const char* name, auto... rest) {
  check.class_name(name);
  kByTypes(check, rest...);
};
template <KnownClass type>
constexpr auto kInstanceOf = [](const CallCheck& check, jobject object) { check.instance(object, type); };
template <jobjectRefType kind>
constexpr auto kDeletes = [](const CallCheck& check, jobject object) { check.kind_of_reference(object, kind); };

constexpr auto kReserves = [](const CallCheck& check, jint capacity) {
  if (capacity < 0) check.fail("the capacity is negative");
};
constexpr auto kThrowsNew = [](const CallCheck& check, jclass klass, const char* /*message*/) {
  if (!is_subclass(check.class_of(klass), KnownClass::Throwable)) check.fail("the class is no Throwable");
};
constexpr auto kReflectsMethod = [](const CallCheck& check, jobject reflected) {
  if (!is_instance(check.reference(reflected), KnownClass::ReflectConstructor))
    check.instance(reflected, KnownClass::ReflectMethod);
};
constexpr auto kToReflectedMethod = [](const CallCheck& check, jclass klass, jmethodID id, jboolean /*is_static*/) {
  check.method(id, check.class_of(klass), living_method(id) != nullptr && method_of(id).is_static());
};
constexpr auto kToReflectedField = [](const CallCheck& check, jclass klass, jfieldID id, jboolean is_static) {
  check.field(id, check.class_of(klass), is_static != 0, std::nullopt);
};

// A static member is named through a jclass, and any other through its object.
const Class& holder_of(const CallCheck& check, jclass klass) { return check.class_of(klass); }
const Class& holder_of(const CallCheck& check, jobject object) { return check.object(object)->klass(); }

template <BasicType type>
constexpr auto kUsesField = []<class Holder>(const CallCheck& check, Holder holder, jfieldID id, auto... value) {
  check.field(id, holder_of(check, holder), std::is_same_v<Holder, jclass>, type);
  kByTypes(check, value...);
};

constexpr auto kCalls = []<class Holder>(const CallCheck& check, Holder holder, jmethodID id, auto list) {
  check.arguments(check.method(id, holder_of(check, holder), std::is_same_v<Holder, jclass>), list);
};
constexpr auto kCallsExactly = [](const CallCheck& check, jobject receiver, jclass klass, jmethodID id, auto list) {
  check.method(id, check.class_of(klass), false);
  kCalls(check, receiver, id, list);
};
constexpr auto kConstructs = [](const CallCheck& check, jclass klass, jmethodID id, auto list) {
  const Method& method = check.method(id, check.class_of(klass), false);
  if (!method.is_constructor()) check.fail(fmt::format("'{}' is no constructor", method.source_name()));
  check.arguments(method, list);
};

// The result of a call does not tell whether it has thrown. That of NewObject does.
struct CallOfJava {
  const char* name;
  ~CallOfJava() {
    if (!std::string_view(name).starts_with("NewObject")) CallCheck::expect_exception_check(name);
  }
};

template <auto place, auto rule, class... Given>
auto call_checked(JNIEnv* env, const char* name, Given... given) {
  rule(CallCheck(env, name, Leave::Usual), given...);
  const CallOfJava call{name};
  return (unchecked.*place)(env, given...);
}

template <auto place, auto rule, class Result, class... Given>
void wrap_call(Result (*&entry)(JNIEnv*, Given...), const char* name) {
  name_at<place> = name;
  entry = [](JNIEnv* env, Given... given) { return call_checked<place, rule>(env, name_at<place>, given...); };
}

// NOLINTBEGIN(cert-dcl50-cpp): JNI's own signatures.
template <auto place, auto place_for_list, auto rule, class Result, class... Targets>
struct Variadic {
  static Result call(JNIEnv* env, Targets... targets, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const EndList end{list};
    return call_checked<place_for_list, rule>(env, name_at<place>, targets..., id, list);
  }
};
// NOLINTEND(cert-dcl50-cpp)

#define WRAP_CALLS(function, rule, ...)                                   \
  wrap_call<&Table::function##A, rule>(table.function##A, #function "A"); \
  wrap_call<&Table::function##V, rule>(table.function##V, #function "V"); \
  name_at<& Table::function> = #function;                                 \
  table.function = Variadic<&Table::function, &Table::function##V, rule, __VA_ARGS__>::call

void wrap_members(Table& table) {
  WRAP(GetFieldID, kByTypes, Usual);
  WRAP(GetStaticFieldID, kByTypes, Usual);
  WRAP(GetMethodID, kByTypes, Usual);
  WRAP(GetStaticMethodID, kByTypes, Usual);
  WRAP(FromReflectedField, kInstanceOf<KnownClass::ReflectField>, Usual);
  WRAP(FromReflectedMethod, kReflectsMethod, Usual);
  WRAP(ToReflectedField, kToReflectedField, Usual);
  WRAP(ToReflectedMethod, kToReflectedMethod, Usual);
  WRAP(AllocObject, kByTypes, Usual);
  WRAP_CALLS(NewObject, kConstructs, jobject, jclass);
#define CALLS(Type, Result)                                     \
  WRAP_CALLS(Call##Type##Method, kCalls, Result, jobject);      \
  WRAP_CALLS(CallStatic##Type##Method, kCalls, Result, jclass); \
  WRAP_CALLS(CallNonvirtual##Type##Method, kCallsExactly, Result, jobject, jclass);
#define FIELDS(Type, type)                               \
  WRAP(Get##Type##Field, kUsesField<type>, Usual);       \
  WRAP(Set##Type##Field, kUsesField<type>, Usual);       \
  WRAP(GetStatic##Type##Field, kUsesField<type>, Usual); \
  WRAP(SetStatic##Type##Field, kUsesField<type>, Usual);
#define PRIMITIVE(Type, T) CALLS(Type, T) FIELDS(Type, BasicType::Type)
  IJEN_JNI_PRIMITIVES(PRIMITIVE)
  CALLS(Void, void)
  CALLS(Object, jobject)
  FIELDS(Object, BasicType::Reference)
#undef PRIMITIVE
#undef FIELDS
#undef CALLS
}

void wrap_classes(Table& table) {
  WRAP(GetVersion, kByTypes, Usual);
  WRAP(GetJavaVM, kByTypes, Usual);
  WRAP(FindClass, kNamesClass, Usual);
  WRAP(DefineClass, kNamesClass, Usual);
  WRAP(GetSuperclass, kByTypes, Usual);
  WRAP(IsAssignableFrom, kByTypes, Usual);
  WRAP(GetObjectClass, kFirstIsObject, Usual);
  WRAP(IsInstanceOf, kByTypes, Usual);
  WRAP(GetModule, kAnyReference, Usual);
  WRAP(IsVirtualThread, kByTypes, Usual);
  WRAP(RegisterNatives, kByTypes, Usual);
  WRAP(UnregisterNatives, kByTypes, Usual);
  WRAP(Throw, kByTypes, Usual);
  WRAP(ThrowNew, kThrowsNew, Usual);
  WRAP(FatalError, kByTypes, WithException);
  WRAP(ExceptionDescribe, kByTypes, WithException);
  WRAP(ExceptionOccurred, kAsksForException, WithException);
  WRAP(ExceptionCheck, kAsksForException, WithException);
  WRAP(ExceptionClear, kAsksForException, WithException);
}

void wrap_references(Table& table) {
  WRAP(NewGlobalRef, kByTypes, Usual);
  WRAP(NewWeakGlobalRef, kByTypes, Usual);
  WRAP(NewLocalRef, kByTypes, Usual);
  WRAP(DeleteGlobalRef, kDeletes<JNIGlobalRefType>, WithException);
  WRAP(DeleteWeakGlobalRef, kDeletes<JNIWeakGlobalRefType>, WithException);
  WRAP(DeleteLocalRef, kDeletes<JNILocalRefType>, WithException);
  WRAP(IsSameObject, kByTypes, WithException);
  WRAP(GetObjectRefType, kByTypes, Usual);
  WRAP(EnsureLocalCapacity, kReserves, Usual);
  WRAP(PushLocalFrame, kReserves, WithException);
  WRAP(PopLocalFrame, kByTypes, WithException);
  WRAP(MonitorEnter, kByTypes, Usual);
  WRAP(MonitorExit, kByTypes, WithException);
}

// What the unchecked function gives is lent on, as a guarded copy.
template <auto get, auto release, Leave leave, class Data, class Whole>
struct Lending {
  static constexpr bool kIsCritical = leave == Leave::InCriticalRegion;

  // With a string's terminator.
  static size_t size_of(JNIEnv* env, Whole whole, Data* data) {
    if constexpr (std::is_same_v<Data, const char>) {
      return std::strlen(data) + 1;
    } else if constexpr (std::is_same_v<Whole, jstring>) {
      return (unchecked.GetStringLength(env, whole) + size_t{1}) * sizeof(jchar);
    } else {
      const Running running(thread_of(env));
      const Ref<Array> array = barrier::peek_weak(place_of(whole)).template as<Array>();
      return static_cast<size_t>(array->length()) << size_shift(array->klass().element_type);
    }
  }

  static void check_whole(const CallCheck& check, Whole whole) {
    check.argument(whole);
    if (check.object(whole)->klass().kind == ClassKind::ObjectArray) check.fail("the array holds objects");
  }

  static Data* checked_get(JNIEnv* env, Whole whole, jboolean* is_copy) {
    check_whole(CallCheck(env, name_at<get>, leave), whole);
    Data* data = (unchecked.*get)(env, whole, nullptr);
    say_copied(is_copy, true);
    return data != nullptr ? static_cast<Data*>(lend(data, size_of(env, whole, data), name_at<release>)) : nullptr;
  }

  static void* checked_return(JNIEnv* env, Whole whole, Data* copy, jint mode) {
    const CallCheck check(env, name_at<release>, kIsCritical ? leave : Leave::WithException);
    check_whole(check, whole);
    return copy != nullptr ? take_back(check, copy, name_at<release>, mode) : nullptr;
  }

  static void checked_release(JNIEnv* env, Whole whole, Data* copy) {
    (unchecked.*release)(env, whole, static_cast<Data*>(checked_return(env, whole, copy, JNI_ABORT)));
  }

  static void checked_release(JNIEnv* env, Whole whole, Data* copy, jint mode) {
    // Unchecked, a critical region has no copy and ends whatever the mode.
    if (kIsCritical && mode == JNI_COMMIT) mode = 0;
    void* original = checked_return(env, whole, copy, mode);
    if (original != nullptr) (unchecked.*release)(env, whole, static_cast<Data*>(original), mode);
  }
};

template <auto get, auto release, Leave leave, class Data, class Whole>
void wrap_lending(Table& table, Data* (*&entry)(JNIEnv*, Whole, jboolean*), const char* getter, const char* taker) {
  name_at<get> = getter;
  name_at<release> = taker;
  entry = Lending<get, release, leave, Data, Whole>::checked_get;
  table.*release = Lending<get, release, leave, Data, Whole>::checked_release;
}
#define WRAP_LENDING(what, leave)                                                                           \
  wrap_lending<&Table::Get##what, &Table::Release##what, Leave::leave>(table, table.Get##what, "Get" #what, \
                                                                       "Release" #what)

void wrap_strings(Table& table) {
  WRAP(NewString, kByTypes, Usual);
  WRAP(NewStringUTF, kByTypes, Usual);
  WRAP(GetStringLength, kByTypes, Usual);
  WRAP(GetStringUTFLength, kByTypes, Usual);
  WRAP(GetStringUTFLengthAsLong, kByTypes, Usual);
  WRAP(GetStringRegion, kByTypes, Usual);
  WRAP(GetStringUTFRegion, kByTypes, Usual);
  WRAP_LENDING(StringChars, Usual);
  WRAP_LENDING(StringUTFChars, Usual);
  WRAP_LENDING(StringCritical, InCriticalRegion);
}

void wrap_arrays(Table& table) {
  WRAP(GetArrayLength, kByTypes, Usual);
  WRAP(NewObjectArray, kByTypes, Usual);
  WRAP(GetObjectArrayElement, kByTypes, Usual);
  WRAP(SetObjectArrayElement, kByTypes, Usual);
  WRAP(NewDirectByteBuffer, kByTypes, Usual);
  WRAP(GetDirectBufferAddress, kByTypes, Usual);
  WRAP(GetDirectBufferCapacity, kByTypes, Usual);
  WRAP_LENDING(PrimitiveArrayCritical, InCriticalRegion);
#define PRIMITIVE(Type, T)                       \
  WRAP(New##Type##Array, kByTypes, Usual);       \
  WRAP(Get##Type##ArrayRegion, kByTypes, Usual); \
  WRAP(Set##Type##ArrayRegion, kByTypes, Usual); \
  WRAP_LENDING(Type##ArrayElements, Usual);
  IJEN_JNI_PRIMITIVES(PRIMITIVE)
#undef PRIMITIVE
}

#undef WRAP_LENDING
#undef WRAP_CALLS
#undef WRAP

}  // namespace

void wrap_in_checks(Table& table) {
  unchecked = table;
  wrap_classes(table);
  wrap_references(table);
  wrap_members(table);
  wrap_strings(table);
  wrap_arrays(table);
}

}  // namespace ijen::jni
