// Finding a method's row. Every method asks at its first call, so a miss must be cheap.
#include <cpuid.h>

#include "intrinsics/leaves/leaf.h"
#include "loading/loader.h"
#include "machine/cpu.h"

namespace ijen {
namespace leaves {
namespace {

// An open hash table. Names carry their hashes, so a miss compares no text.
class RowIndex {
 public:
  RowIndex() {
    size_t count = 0;
    for (const Rows rows : {aes_rows(), base64_rows(), big_integer_rows(), checksum_rows(), coding_rows(),
                            comparison_rows(), copy_rows(), digest_rows(), fill_rows(), ghash_rows(), hash_code_rows(),
                            math_rows(), reference_rows(), reflection_rows(), search_rows()}) {
      count += rows.size();
      require(count <= kSize / 2, "the index of leaf intrinsics is too small");
      for (const LeafIntrinsic& row : rows) add(row);
    }
  }

  const LeafIntrinsic* find(const Method& method) const {
    const Name holder = method.holder->name, name = method.name();
    const uint32_t key = key_of(holder, name);
    for (uint32_t at = key % kSize; rows_[at] != nullptr; at = (at + 1) % kSize) {
      const LeafIntrinsic* row = rows_[at];
      if (keys_[at] == key && method.descriptor() == row->descriptor && name == row->name && holder == row->holder) {
        return row;
      }
    }
    return nullptr;
  }

 private:
  static constexpr uint32_t kSize = 512;

  static uint32_t key_of(Name holder, Name name) { return holder.hash() ^ name.hash(); }

  void add(const LeafIntrinsic& row) {
    const uint32_t key = key_of(Name(row.holder), Name(row.name));
    uint32_t at = key % kSize;
    while (rows_[at] != nullptr) at = (at + 1) % kSize;
    keys_[at] = key;
    rows_[at] = &row;
  }

  uint32_t keys_[kSize] = {};
  const LeafIntrinsic* rows_[kSize] = {};
};

// Not every compiler's __builtin_cpu_supports knows these.
uint8_t extended_features() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  return ((ebx & bit_ADX) != 0 ? kAdx : 0) | ((ebx & bit_SHA) != 0 ? kSha : 0);
}

}  // namespace

bool processor_has(uint8_t needs) {
  if (needs == 0) return true;
  if (!cpu().has_bit_instructions) return false;
  uint8_t present = kAvx2;
  if (__builtin_cpu_supports("aes")) present |= kAes;
  if (__builtin_cpu_supports("pclmul")) present |= kCarrylessMultiply;
  if ((needs & (kAdx | kSha)) != 0) {
    // Asked late and once: under a hypervisor, CPUID takes microseconds.
    static const uint8_t kExtended = extended_features();
    present |= kExtended;
  }
  return (needs & ~present) == 0;
}

}  // namespace leaves

const LeafIntrinsic* leaf_intrinsic_of(const Method& method) {
  if (!method.holder->loader->is_boot() || method.primitive != HandlePrimitive::None) return nullptr;
  static const leaves::RowIndex kIndex;
  const LeafIntrinsic* row = kIndex.find(method);
  return row != nullptr && leaves::processor_has(row->needs) && !must_run_its_bytecode(method) ? row : nullptr;
}

}  // namespace ijen
