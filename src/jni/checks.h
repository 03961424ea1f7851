// -Xcheck:jni. The table's functions are wrapped by ones that check each call first, so unchecked calls pay nothing.
//
// A call that would do damage is fatal. One that only breaks a rule of the specification draws a warning. Either is
// printed on stdout with the thread's stack, under the headings that HotSpot has and that build scripts look for.
#pragma once

#include <string_view>

#include "jni/table.h"

namespace ijen::jni {

// Puts the checks around the table's functions.
void wrap_in_checks(Table& table);

// For a running thread, when a native method has returned. The result is null unless it is a reference.
void check_return(Thread& thread, jobject result);

// FatalError, for a running thread.
[[noreturn]] void fail_in_native_method(Thread& thread, std::string_view message);

// When a function may be called.
enum class Leave : uint8_t { Usual, WithException, InCriticalRegion };

// The checks of one call. The thread runs for as long as this lasts.
class CallCheck {
 public:
  CallCheck(JNIEnv* env, const char* function, Leave leave);

  // Most of what an argument must be follows from its C type.
  template <class T>
  void argument(T given) const {
    if constexpr (std::is_same_v<T, jclass>) {
      class_of(given);
    } else if constexpr (std::is_same_v<T, jstring>) {
      instance(given, KnownClass::String);
    } else if constexpr (std::is_same_v<T, jthrowable>) {
      instance(given, KnownClass::Throwable);
    } else if constexpr (std::is_convertible_v<T, jarray>) {
      array(given, element_type_of(given));
    } else if constexpr (std::is_convertible_v<T, jobject>) {
      reference(given);
    }
  }

  Ref<> reference(jobject given) const;  // It may be null.
  Ref<> object(jobject given) const;
  void instance(jobject given, KnownClass type) const;
  Class& class_of(jclass given) const;
  Ref<Array> array(jarray given, std::optional<BasicType> element) const;
  void kind_of_reference(jobject given, jobjectRefType kind) const;
  void class_name(const char* name) const;

  Field& field(jfieldID id, const Class& holder, bool is_static, std::optional<BasicType> type) const;
  Method& method(jmethodID id, const Class& holder, bool is_static) const;
  void arguments(const Method& method, const jvalue* values) const;
  void arguments(const Method& method, va_list list) const;

  [[noreturn]] void fail(std::string_view problem) const;

  // The next call must be one that asks whether there is an exception.
  static void expect_exception_check(const char* after_function);
  static void note_exception_check();

 private:
  static std::optional<BasicType> element_type_of(jarray /*any*/) { return std::nullopt; }
  static BasicType element_type_of(jobjectArray /*array*/) { return BasicType::Reference; }
#define ELEMENT_TYPE(Type, T) \
  static BasicType element_type_of(T##Array /*array*/) { return BasicType::Type; }
  IJEN_JNI_PRIMITIVES(ELEMENT_TYPE)
#undef ELEMENT_TYPE

  void warn(std::string_view message) const;

  const char* function_;
  Thread& thread_;
  Running running_;
};

}  // namespace ijen::jni
