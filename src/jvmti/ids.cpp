#include "jvmti/ids.h"

namespace ijen::jvmti {
namespace {

constexpr uintptr_t kObsoleteTag = 1;

}  // namespace

jmethodID id_of(Method& method) {
  const bool is_obsolete = method.has_mark(Method::kSuperseded) && method.history()->is_obsolete;
  return is_obsolete ? reinterpret_cast<jmethodID>(jni::id_bits(method) | kObsoleteTag) : jni::id_of(method);
}

Method* method_of_id(jmethodID id) {
  const auto bits = reinterpret_cast<uintptr_t>(id);
  Method* method = jni::living_method(reinterpret_cast<jmethodID>(bits & ~kObsoleteTag));
  if (method == nullptr) return nullptr;
  return (bits & kObsoleteTag) == 0 && method->current().holder == method->holder ? &method->current() : method;
}

}  // namespace ijen::jvmti
