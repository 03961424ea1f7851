// A call by the System V convention.
#include <array>

#include "base/bits.h"
#include "machine/c_call.h"

namespace ijen {

const int CCall::kGeneralRegisters = 6;
const int CCall::kFloatingRegisters = 8;

// The compiler does the work. We fill every argument register, pass the rest as one structure, which lands where they
// would, and read both result registers.
template <int stack_words>
[[gnu::noinline]] CCall::Result CCall::run_with(void* function) const {
  using Rest = std::array<uint64_t, stack_words>;
  using G = uint64_t;
  using F = double;
  const G* g = general_;
  const F* f = floating_;
  return reinterpret_cast<Result (*)(G, G, G, G, G, G, F, F, F, F, F, F, F, F, Rest)>(function)(
      g[0], g[1], g[2], g[3], g[4], g[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], load_unaligned<Rest>(stack_));
}

CCall::Result CCall::run(void* function) const {
  constexpr int kFew = 4;
  return stack_count_ <= kFew ? run_with<kFew>(function) : run_with<kMostOnStack>(function);
}

}  // namespace ijen
