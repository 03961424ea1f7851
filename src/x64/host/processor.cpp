#include "base/processor.h"

namespace ijen {

void spin_pause() { __builtin_ia32_pause(); }

// Intel's cores from before Broadwell take it for a no-op.
[[gnu::target("prfchw")]] void prefetch_for_writing(const void* address) { __builtin_prefetch(address, 1); }

std::string_view processor_name() { return "amd64"; }
std::string_view multiarch_name() { return "x86_64-linux-gnu"; }

const uint8_t* interrupted_pc(const ucontext_t& context) {
  return reinterpret_cast<const uint8_t*>(context.uc_mcontext.gregs[REG_RIP]);
}

uint8_t* interrupted_frame(const ucontext_t& context) {
  return reinterpret_cast<uint8_t*>(context.uc_mcontext.gregs[REG_RBP]);
}

}  // namespace ijen
