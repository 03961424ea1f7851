// Exporting a native to the JDK's libraries as a JVM_* function. Its C signature comes from its C++ one.
//
//   EXPORT(JVM_GetDeclaringClass, declaring_class, 1)    (JNIEnv*, jclass)
//   EXPORT_STATIC(JVM_SleepNanos, sleep_nanos, 1)        (JNIEnv*, jclass that is ignored, jlong)
//
// The number counts the function's parameters after the Thread.
#pragma once

#include <tuple>

#include "jdk/entry.h"

namespace ijen {
namespace entry {

template <class Parameter>
using CType = std::conditional_t<kIsObjectParameter<Parameter>, jobject,
                                 std::conditional_t<std::is_same_v<Parameter, bool>, jboolean, Parameter>>;

template <class Result, class... Parameters>
std::tuple<CType<Parameters>...> c_parameters(Result (*)(Thread&, Parameters...));

template <auto function, size_t index>
using CParameter = std::tuple_element_t<index, decltype(c_parameters(function))>;

}  // namespace entry

// For an export that is given no JNIEnv.
template <auto function, class... Given>
auto from_current_thread(Given... given) {
  return from_native<function>(env_of(*Thread::current()), given...);
}

}  // namespace ijen

// Each has a comma first, if it is not empty.
#define IJEN_EACH_0(make, function)
#define IJEN_EACH_1(make, function) , make(function, 0)
#define IJEN_EACH_2(make, function) IJEN_EACH_1(make, function), make(function, 1)
#define IJEN_EACH_3(make, function) IJEN_EACH_2(make, function), make(function, 2)
#define IJEN_EACH_4(make, function) IJEN_EACH_3(make, function), make(function, 3)
#define IJEN_EACH_5(make, function) IJEN_EACH_4(make, function), make(function, 4)
#define IJEN_EACH_6(make, function) IJEN_EACH_5(make, function), make(function, 5)
#define IJEN_EACH_7(make, function) IJEN_EACH_6(make, function), make(function, 6)
#define IJEN_EACH_8(make, function) IJEN_EACH_7(make, function), make(function, 7)
#define IJEN_PARAMETER(function, index) ::ijen::entry::CParameter<function, index> argument##index
#define IJEN_ARGUMENT(function, index) argument##index

#define EXPORT(name, function, count)                                              \
  IJEN_EXPORT auto name(JNIEnv* env IJEN_EACH_##count(IJEN_PARAMETER, function)) { \
    return from_native<function>(env IJEN_EACH_##count(IJEN_ARGUMENT, function));  \
  }

#define EXPORT_STATIC(name, function, count)                                               \
  IJEN_EXPORT auto name(JNIEnv* env, jclass IJEN_EACH_##count(IJEN_PARAMETER, function)) { \
    return from_native<function>(env IJEN_EACH_##count(IJEN_ARGUMENT, function));          \
  }
