// What a leaf needs of the processor.
#pragma once

#include "intrinsics/leaf.h"

namespace ijen::leaves {

// Each implies Avx2, which includes BMI1 and BMI2. So -XX:UseAVX turns them all off.
enum class Feature : uint8_t { Avx2, Aes, CarrylessMultiply, Adx, Sha };

bool processor_has(Feature feature);

// No leaf if the processor lacks the feature.
inline Leaf with(Feature feature, Leaf leaf) { return processor_has(feature) ? leaf : Leaf(); }

}  // namespace ijen::leaves
