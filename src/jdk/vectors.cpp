// What the Vector API asks about the processor. The optimizer compiles its operations.
#include <algorithm>
#include <bit>

#include "base/flags.h"
#include "jdk/builtins.h"
#include "machine/cpu.h"
#include "object/known.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

// In bytes. It sets the API's preferred shape, and some programs refuse to run on one that is too small.
int32_t vector_size() {
  const uint64_t of_processor = std::max<uint64_t>(cpu().vector_size, 16);
  return static_cast<int32_t>(std::bit_floor(std::min<uint64_t>(of_processor, flags.MaxVectorSize)));
}

int32_t max_lane_count(Thread& /*thread*/, Handle<> element_mirror) {
  const Class& element = class_of_mirror(element_mirror.get());
  if (!element.is_primitive() || element.element_type == BasicType::Void) return -1;
  return vector_size() / static_cast<int32_t>(size_in_bytes(element.element_type));
}

// The API asserts that these agree with the size.
Throws<Ref<>> cpu_features(Thread& thread) { return new_string(thread, names_of_vector_features()); }

constexpr BuiltinRow kVectorNatives[] = {
    builtin<KnownMethod::VectorSupport_registerNatives, no_effect>,
    builtin<KnownMethod::VectorSupport_getMaxLaneCount, max_lane_count>,
    builtin<KnownMethod::VectorSupport_getCPUFeatures, cpu_features>,
};

}  // namespace

BuiltinTable vector_natives() { return kVectorNatives; }

}  // namespace ijen
