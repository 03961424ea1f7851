#include "x64/leaves/features.h"

#include <cpuid.h>

#include "intrinsics/leaves/compression.h"
#include "machine/cpu.h"

namespace ijen::leaves {
namespace {

// Not every compiler's __builtin_cpu_supports knows these. They are asked for late and once, since under a hypervisor
// CPUID takes microseconds.
bool has_extended_feature(unsigned bit) {
  static const unsigned kFeatures = [] {
    constexpr unsigned kExtendedFeatures = 7;
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    __get_cpuid_count(kExtendedFeatures, 0, &eax, &ebx, &ecx, &edx);
    return ebx;
  }();
  return (kFeatures & bit) != 0;
}

}  // namespace

bool processor_has(Feature feature) {
  if (!cpu().has_bit_instructions) return false;
  switch (feature) {
    case Feature::Avx2: return true;
    case Feature::Aes: return __builtin_cpu_supports("aes");
    case Feature::CarrylessMultiply: return __builtin_cpu_supports("pclmul");
    case Feature::Adx: return has_extended_feature(bit_ADX);
    case Feature::Sha: return has_extended_feature(bit_SHA);
  }
  return false;
}

bool can_compress_digests() { return processor_has(Feature::Avx2); }

}  // namespace ijen::leaves
