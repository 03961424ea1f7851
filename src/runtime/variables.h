// A method's local variables, as its LocalVariableTable and its frame map describe them to a debugger.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "thread/stack_walk.h"

namespace ijen {

// The arguments, and the variables that the method's table has in scope. One may come twice.
void for_each_visible_local(const Method& method, Bci bci, FunctionRef<void(FrameSlot local, BasicType type)> visit);
// Its descriptor, if the table has it in scope.
std::optional<Name> type_of_local(const Method& method, Bci bci, FrameSlot local);
bool holds_reference(Method& method, Bci bci, FrameSlot local);  // Not in a subroutine.
bool holds_reference(const JavaFrame& frame, FrameSlot local);

}  // namespace ijen
