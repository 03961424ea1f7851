// What a leaf needs of the processor.
#pragma once

#include "intrinsics/leaf.h"

namespace ijen::leaves {

// Each implies Avx2, which includes BMI1, BMI2 and F16C. So -XX:UseAVX turns them all off.
// The wide ones work on two blocks of 16 bytes at once.
enum class Feature : uint8_t { Avx2, Aes, CarrylessMultiply, Adx, Sha, WideAes, WideCarrylessMultiply, QuickAvx512 };

bool processor_has(Feature feature);

// No leaf if the processor lacks the feature.
inline Leaf with(Feature feature, Leaf leaf) { return processor_has(feature) ? leaf : Leaf(); }

}  // namespace ijen::leaves
