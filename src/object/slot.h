// What a symbolic reference has resolved to. Bytecode is never rewritten: the interpreter reads these, and baseline
// code has copies in its cells (code/cells.h).
//
// A slot starts as zeros. Resolution fills `resolved`. Each of the other words is filled when an instruction has
// passed all its own checks, so that word alone tells that instruction that it may go ahead.
#pragma once

#include <cstdint>

#include "base/arena.h"

namespace ijen {

struct Class;
struct Field;
struct Method;

struct ClassSlot {
  Meta<Class> resolved;
  Meta<Class> instantiable;  // For new: concrete and initialized.
  Meta<Class> array;         // For anewarray.
};

struct FieldSlot {
  Meta<Field> resolved;
  // The offset of an instance field, or the negated offset of a static field whose class is initialized.
  int32_t get;
  Meta<Class> holder;  // Beside both, so that code which has the address of either finds it.
  int32_t put;         // As `get`, but never for a final field, and with kFence added for a volatile one.

  static constexpr int32_t kFence = 1 << 30;
};

struct MethodSlot {
  Meta<Method> resolved;
  // The address of the method for invokespecial and a linked call; negated, for invokestatic.
  int32_t direct;
  Meta<Method> dispatched;  // For invokevirtual and invokeinterface.
  Meta<Class> referenced;   // The class that the reference names. Resolution fills it before `resolved`.
};

union Slot {
  ClassSlot klass;
  FieldSlot field;
  MethodSlot method;
};
static_assert(sizeof(Slot) == 16);

}  // namespace ijen
