// Which frames do not count as callers, for methods that act on behalf of theirs.
#pragma once

#include "object/known.h"

namespace ijen {

// Whether the method only passes a call on, for reflection or a method handle.
inline bool is_go_between(const Method& method) {
  const Class& holder = *method.holder;
  return method.has_hint(hint::kLambdaFormCompiled) || is_subclass(holder, KnownClass::MethodAccessorImpl) ||
         (holder.known_id == KnownClass::ReflectMethod && is_method(method, KnownMethod::ReflectMethod_invoke));
}

}  // namespace ijen
