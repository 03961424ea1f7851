#include "jdk/natives.h"

#include "jdk/builtins.h"
#include "jdk/jni/native_call.h"
#include "jdk/method_handle_natives.h"
#include "runtime/loading/loader.h"

namespace ijen {
namespace {

constexpr BuiltinTable (*kTables[])() = {
    unsafe_memory_natives, unsafe_object_natives, object_natives,     class_natives,       system_natives,
    thread_natives,        caller_natives,        archive_natives,    array_natives,       module_natives,
    loader_natives,        reflection_natives,    invocation_natives, stack_trace_natives, nesting_natives,
    method_handle_natives, constant_pool_natives, assertion_natives,  perf_natives,        incubator_natives,
};

NativeBody find_builtin(const Method& method) {
  const Name name = method.name();
  // Neighbouring rows share their holder's text, so it is compared once for them all.
  const char* holder = nullptr;
  bool holder_matches = false;
  for (const auto table : kTables) {
    for (const BuiltinRow& row : table()) {
      if (row.holder != holder) {
        holder = row.holder;
        holder_matches = method.holder->name == holder;
      }
      if (holder_matches && name == row.name && (row.descriptor == nullptr || method.descriptor() == row.descriptor)) {
        return row.body;
      }
    }
  }
  return nullptr;
}

}  // namespace

Value no_effect(Thread& /*thread*/, Method& /*method*/, Value* /*arguments*/) { return {}; }

NativeBody native_body_of(Method& method) {
  const NativeBody built_in = method.holder->loader->is_boot() ? find_builtin(method) : nullptr;
  return built_in != nullptr ? built_in : jni_native_body;
}

}  // namespace ijen
