#include "x64/assembler/vm_addresses.h"

#include "base/imaged.h"

namespace ijen::x64 {
namespace {

// Together, so that correcting them writes to few pages.
constexpr size_t kWordsAtOnce = 256;
IMAGED const void** next_word = nullptr;
IMAGED size_t words_left = 0;

}  // namespace

Address word_holding(const void* address) {
  if (words_left == 0) {
    next_word = metaspace::permanent().make_array<const void*>(kWordsAtOnce);
    words_left = kWordsAtOnce;
  }
  --words_left;
  *next_word = address;
  return qword[RegExp(reinterpret_cast<uintptr_t>(next_word++))];
}

}  // namespace ijen::x64
