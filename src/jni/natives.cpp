#include "jni/natives.h"

#include "jdk/builtins.h"
#include "jni/native_call.h"
#include "loading/loader.h"
#include "object/observer.h"

namespace ijen {
namespace {

constexpr BuiltinTable (*kTables[])() = {
    unsafe_memory_natives, unsafe_object_natives, object_natives,         class_natives,          system_natives,
    thread_natives,        caller_natives,        archive_natives,        array_natives,          module_natives,
    loader_natives,        reflection_natives,    invocation_natives,     stack_trace_natives,    nesting_natives,
    method_handle_natives, constant_pool_natives, assertion_natives,      perf_natives,           incubator_natives,
    vector_natives,        stack_walker_natives,  virtual_thread_natives, foreign_linker_natives, scoped_memory_natives,
};

// By class, name and descriptor, so a native whose parameters an update of the JDK has changed is not bound.
NativeBody find_builtin(const Method& method, std::string_view name) {
  const KnownMethod id = known::method_named(method.holder->known_id, name, method.descriptor().text());
  if (id == KnownMethod::None) return nullptr;
  for (const auto table : kTables) {
    for (const BuiltinRow& row : table()) {
      if (row.method == id) return row.body;
    }
  }
  return nullptr;
}

}  // namespace

Value no_effect(Thread& /*thread*/, Method& /*method*/, Value* /*arguments*/) { return {}; }

NativeBody native_body_of(Method& method) {
  if (!method.holder->loader->is_boot()) return jni_body_of(method);
  if (method.has_mark(Method::kRewritten) && method.extras().jni_function != nullptr) return jni_body_of(method);
  NativeBody built_in = find_builtin(method, method.name().text());
  if (observer != nullptr) {
    for (const std::string& name : observer->unwrapped_names(*method.holder, method.name().text())) {
      if (built_in == nullptr) built_in = find_builtin(method, name);
    }
  }
  return built_in != nullptr ? built_in : jni_body_of(method);
}

}  // namespace ijen
