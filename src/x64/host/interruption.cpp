#include "code/interruption.h"

#include <unwind.h>

#include <cstring>

#include "base/processor.h"
#include "code/code_cache.h"

namespace ijen {

Interruption interruption_of(const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  return {.pc = interrupted_pc(context),
          .stack_pointer = reinterpret_cast<uint8_t*>(registers[REG_RSP]),
          .frame = interrupted_frame(context),
          .callee = static_cast<uintptr_t>(registers[REG_RBX]),
          .bytecode = reinterpret_cast<const uint8_t*>(registers[REG_R13])};
}

const uint8_t** return_address_outside_frame(const Interruption& at) {
  constexpr uint8_t kPushRbp = 0x55, kReturn = 0xc3, kNop = 0x90;
  constexpr uint8_t kMoveRspToRbp[] = {0x48, 0x89, 0xe5};
  auto** top = reinterpret_cast<const uint8_t**>(at.stack_pointer);
  if (at.pc[0] == kPushRbp || at.pc[0] == kReturn || (at.pc[0] == kNop && at.pc[1] == kReturn)) return top;
  return std::memcmp(at.pc, kMoveRspToRbp, sizeof kMoveRspToRbp) == 0 ? top + 1 : nullptr;
}

// The library has its own copy of GCC's unwinder, with which nothing registers frames. So that takes no lock of its
// own, and from glibc 2.35 on none of the dynamic linker's either.
std::optional<Interruption> unwind_to_generated_code() {
  std::optional<Interruption> found;
  auto look_at_frame = [](_Unwind_Context* frame, void* result) {
    constexpr int kDwarfNumberOfRbp = 6;
    int is_interrupted = 0;  // By another signal.
    const auto* pc = reinterpret_cast<const uint8_t*>(_Unwind_GetIPInfo(frame, &is_interrupted));
    if (!code_cache::is_readable(pc)) return _URC_NO_REASON;
    *static_cast<std::optional<Interruption>*>(result) =
        Interruption{.pc = pc,
                     .stack_pointer = reinterpret_cast<uint8_t*>(_Unwind_GetCFA(frame)),
                     .frame = reinterpret_cast<uint8_t*>(_Unwind_GetGR(frame, kDwarfNumberOfRbp)),
                     .is_at_call = is_interrupted == 0};
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(look_at_frame, &found);
  return found;
}

}  // namespace ijen
