// The tables of built-in natives, one a subject.
//
// Besides those that only the VM can provide, they hold natives that libjava would merely pass back to the VM: that
// spares the round trip through JNI. A class whose registerNatives is `no_effect` has all that it registers here.
#pragma once

#include <span>

#include "jdk/entry.h"

namespace ijen {

using BuiltinTable = std::span<const BuiltinRow>;

// The classes whose natives are in several tables.
inline constexpr const char* kClass = "java/lang/Class";
inline constexpr const char* kUnsafe = "jdk/internal/misc/Unsafe";

// The body of a native that takes anything, does nothing and gives zero, false or null.
Value no_effect(Thread& thread, Method& method, Value* arguments);

BuiltinTable array_natives();
BuiltinTable assertion_natives();
BuiltinTable caller_natives();
BuiltinTable class_natives();
BuiltinTable constant_pool_natives();
BuiltinTable invocation_natives();
BuiltinTable loader_natives();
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
BuiltinTable archive_natives();
BuiltinTable incubator_natives();

}  // namespace ijen
