// What a leaf needs of the processor.
#pragma once

#include "intrinsics/leaf.h"

namespace ijen::leaves {

// Each implies Avx2, which includes BMI1, BMI2 and F16C. So -XX:UseAVX turns them all off.
// The wide ones work on each 16 bytes of a larger vector. Those from Avx512 on need -XX:UseAVX=3.
enum class Feature : uint8_t {
  Avx2,
  Aes,
  CarrylessMultiply,
  Adx,
  Sha,
  WideAes,
  WideCarrylessMultiply,
  Avx512,
  BytePermutes,    // VBMI
  Multiply52Bits,  // IFMA
  QuickAvx512
};

bool processor_has(Feature feature);

// No leaf if the processor lacks the feature.
inline Leaf with(Feature feature, Leaf leaf) { return processor_has(feature) ? leaf : Leaf(); }

}  // namespace ijen::leaves
