// The arguments of a call from JNI, in either of the forms that C gives them.
#pragma once

#include <jni.h>

#include <type_traits>

#include "classfile/basic_type.h"

namespace ijen::jni {

class GivenArguments {
 public:
  GivenArguments(const jvalue* values) : values_(values) {}
  GivenArguments(va_list list) : list_(list) {}

  jvalue next(BasicType type) {
    if (list_ == nullptr) return *values_++;
    if (type == BasicType::Float) return {.f = static_cast<float>(va_arg(list_, double))};
    if (type == BasicType::Double) return {.d = va_arg(list_, double)};
    return {.j = va_arg(list_, jlong)};  // Every integer and pointer takes eight bytes, and the union narrows it.
  }

 private:
  const jvalue* values_ = nullptr;
  std::decay_t<va_list> list_ = nullptr;
};

// Ends a variadic function's list after its call has been made.
struct EndList {
  va_list& list;
  ~EndList() { va_end(list); }
};

}  // namespace ijen::jni
