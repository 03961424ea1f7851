// The stubs through which Java code calls C, and C calls Java code. JNI and the foreign linker share them.
//
// A stub only moves numbers between argument slots and the places where C has them. A CSignature lists those moves. The
// JDK's linker works them out itself, and has by then split each structure into numbers. Calls with the same signature
// share one stub, which is never freed: a thread may be in it after the last method handle for it has died.
#pragma once

#include <optional>
#include <vector>

#include "base/arena.h"
#include "classfile/basic_type.h"
#include "object/ref.h"

namespace ijen {

// Where a call of C has a number.
struct CPlace {
  enum class Kind : uint8_t {
    General,  // A register, by the processor's number.
    Floating,
    Stack,  // By its offset in bytes among the arguments there.
    // These are addresses that the stub itself uses or supplies.
    Function,
    ResultBuffer,
    ErrnoBuffer,
    StackArguments,
  };
  Kind kind;
  uint16_t index = 0;
};

struct CArgument {
  BasicType type;
  uint16_t slot;
  CPlace place;
};

enum class CStubKind : uint8_t {
  // Java code calls it as it calls a method, and the thread is stopped while C runs. It has no frame that a walk would
  // see: the anchor stays at its caller.
  Downcall,
  // The same, but the thread stays running. So an argument may be a reference, which with the long in the next slot
  // makes an address in the heap.
  CriticalDowncall,
  // A CallFromSlots. A reference is passed as JNI has it: as the address of its slot, or null.
  FromSlots,
  // C calls it through the entry of an UpcallTarget.
  Upcall,
};

struct CSignature {
  CStubKind kind;
  BasicType result = BasicType::Void;
  std::vector<CArgument> arguments = {};
  // If there are several, they pass through the result buffer, where they lie one after another.
  std::vector<CPlace> results = {};
};

// Calls the function. Slot i is at slots[-i]. `first` and `second` are its first arguments, unless the signature has
// others for their places.
using CallFromSlots = Value (*)(void* first, const void* second, const Value* slots, void* function);

// It is in metaspace, followed by its key.
struct CStub {
  const void* code;
  Meta<const CStub> next;  // In its bucket of the table.
  uint32_t key_size;

  CallFromSlots from_slots() const { return reinterpret_cast<CallFromSlots>(const_cast<void*>(code)); }
};

// Null if the code cache is full. No safepoint.
const CStub* c_stub_for(const CSignature& signature);

// What one function that C can call leads to.
struct UpcallTarget {
  const void* stub = nullptr;
  // Slot i is at slots[i], and there is room for as many as Java code takes in registers.
  Value (*run)(const UpcallTarget& target, Value* slots) = nullptr;
};

// Makes that function. It only jumps, so it may be freed while a call is under way. Null if the code cache is full.
const void* make_upcall_entry(const UpcallTarget& target);

// The processor's folder defines the rest.

class CodeBuffer;
void write_c_stub(CodeBuffer& buffer, const CSignature& signature);
void write_upcall_entry(CodeBuffer& buffer, const UpcallTarget& target);

// Deals out the places of a function's parameters, from the first on.
class CParameters {
 public:
  CPlace next(BasicType type);

 private:
  uint16_t general_count_ = 0;
  uint16_t floating_count_ = 0;
  uint16_t stack_size_ = 0;
};
CPlace c_place_of_result(BasicType type);

// From the two numbers of the JDK's VMStorage. Nothing for a place that no C type of the linker uses.
std::optional<CPlace> c_place_of_storage(int type, int index);
// What a register takes in one of the JDK's buffers.
int size_in_buffer(CPlace place);

}  // namespace ijen
