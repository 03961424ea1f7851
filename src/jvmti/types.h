// Checking the values that an agent puts in frames.
#pragma once

#include <jni.h>

#include <algorithm>

#include "classfile/descriptor.h"
#include "object/class.h"

namespace ijen::jvmti {

template <class Number>
inline constexpr BasicType kTypeOf = [] {
  if (std::is_same_v<Number, jint>) return BasicType::Int;
  if (std::is_same_v<Number, jlong>) return BasicType::Long;
  return std::is_same_v<Number, jfloat> ? BasicType::Float : BasicType::Double;
}();

constexpr BasicType on_stack(BasicType type) {
  return is_primitive(type) && !is_floating(type) && !is_wide(type) ? BasicType::Int : type;
}

// By names alone, so it loads no class.
inline bool is_of_type(const Class& klass, std::string_view descriptor) {
  if (descriptor.starts_with('[')) return klass.is_array() && is_of_type(*klass.component, descriptor.substr(1));
  if (!descriptor.starts_with('L')) return klass.descriptor() == descriptor;
  const std::string_view name = class_name_in(descriptor);
  for (const Class* ancestor = &klass; ancestor != nullptr; ancestor = ancestor->super) {
    if (ancestor->name == name) return true;
  }
  return std::ranges::any_of(klass.secondaries(), [&](const Class* secondary) { return secondary->name == name; });
}

inline bool can_hold(std::string_view descriptor, Ref<> object) {
  return !object || is_of_type(object->klass(), descriptor);
}

}  // namespace ijen::jvmti
