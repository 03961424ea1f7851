#include "x64/leaves/features.h"

#include <cpuid.h>

#include "intrinsics/leaves/compression.h"
#include "machine/cpu.h"
#include "x64/cpu.h"

namespace ijen::leaves {
namespace {

// The bits that CPUID gives in two registers.
struct ExtendedFeatures {
  unsigned ebx = 0, ecx = 0;
};

// Not every compiler's __builtin_cpu_supports knows these. They are asked for late and once, since under a hypervisor
// CPUID takes microseconds.
ExtendedFeatures extended_features() {
  static const ExtendedFeatures kFeatures = [] {
    constexpr unsigned kExtendedFeatures = 7;
    ExtendedFeatures features;
    unsigned eax = 0, edx = 0;
    __get_cpuid_count(kExtendedFeatures, 0, &eax, &features.ebx, &features.ecx, &edx);
    return features;
  }();
  return kFeatures;
}

}  // namespace

bool processor_has(Feature feature) {
  if (!cpu().has_bit_instructions) return false;
  switch (feature) {
    case Feature::Avx2: return true;
    case Feature::Aes: return __builtin_cpu_supports("aes");
    case Feature::CarrylessMultiply: return __builtin_cpu_supports("pclmul");
    case Feature::Adx: return (extended_features().ebx & bit_ADX) != 0;
    case Feature::Sha: return (extended_features().ebx & bit_SHA) != 0;
    case Feature::WideAes: return (extended_features().ecx & bit_VAES) != 0;
    case Feature::WideCarrylessMultiply: return (extended_features().ecx & bit_VPCLMULQDQ) != 0;
    case Feature::Avx512: return x64::has_avx512();
    case Feature::BytePermutes: return x64::has_avx512() && __builtin_cpu_supports("avx512vbmi");
    case Feature::Multiply52Bits: return x64::has_avx512() && __builtin_cpu_supports("avx512ifma");
    // AMD's first processors with AVX-512 are very slow at its compressing stores. The next ones added this extension.
    case Feature::QuickAvx512:
      return x64::has_avx512() && (__builtin_cpu_is("intel") || __builtin_cpu_supports("avx512vp2intersect"));
  }
  return false;
}

bool can_compress_digests() { return processor_has(Feature::Avx2); }

}  // namespace ijen::leaves
