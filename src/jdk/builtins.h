// The tables of built-in natives, one a subject.
//
// Besides those that only the VM can provide, they hold natives that libjava would merely pass back to the VM: that
// spares the round trip through JNI. A class whose registerNatives is `no_effect` has all that it registers here.
#pragma once

#include <span>

#include "jdk/entry.h"
#include "jdk/signatures.h"

namespace ijen {

struct BuiltinRow {
  KnownMethod method;
  NativeBody body;
};
using BuiltinTable = std::span<const BuiltinRow>;

template <KnownMethod id, auto function>
consteval BuiltinRow checked_row() {
  if constexpr (std::is_same_v<decltype(function), NativeBody>) {
    return {id, function};
  } else {
    static_assert(entry::takes_parameters_of(function, known::row_of(id)),
                  "The parameters differ from the descriptor's");
    static_assert(entry::gives_result_of(function, known::row_of(id)), "The result differs from the descriptor's");
    return {id, &entry::Native<function>::body};
  }
}

// Binds a native method to a function as entry.h describes it, or to a NativeBody, which reads the arguments itself.
template <KnownMethod id, auto function>
inline constexpr BuiltinRow builtin = checked_row<id, function>();

// The body of a native that takes anything, does nothing and gives zero, false or null.
Value no_effect(Thread& thread, Method& method, Value* arguments);

BuiltinTable array_natives();
BuiltinTable assertion_natives();
BuiltinTable caller_natives();
BuiltinTable class_natives();
BuiltinTable constant_pool_natives();
BuiltinTable invocation_natives();
BuiltinTable loader_natives();
BuiltinTable method_handle_natives();
BuiltinTable module_natives();
BuiltinTable nesting_natives();
BuiltinTable object_natives();
BuiltinTable perf_natives();
BuiltinTable reflection_natives();
BuiltinTable stack_trace_natives();
BuiltinTable system_natives();
BuiltinTable thread_natives();
BuiltinTable unsafe_memory_natives();
BuiltinTable unsafe_object_natives();
BuiltinTable virtual_thread_natives();
BuiltinTable stack_walker_natives();
BuiltinTable archive_natives();
BuiltinTable foreign_linker_natives();
BuiltinTable scoped_memory_natives();
BuiltinTable incubator_natives();
BuiltinTable vector_natives();

}  // namespace ijen
