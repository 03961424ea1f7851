// Which code runs a method, and when that changes. Nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <string>

#include "code/code.h"
#include "object/class.h"

namespace ijen {

// Makes the code cache, the stubs and the interpreter, before any thread or class. Gives a message if it cannot.
std::optional<std::string> start_execution();

// At a method's first call: sets its entry, and gives it.
const void* choose_entry(Method& method);

// When the interpreter has counted a method down. Null if it must go on interpreting.
const Code* compile_hot_method(Method& method);
// The same at a call: gives the code to jump to.
const void* compile_for_call(Method& method);

}  // namespace ijen
