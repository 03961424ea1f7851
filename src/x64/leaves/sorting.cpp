// Sorting arrays of numbers with the vector routines of the JDK's own libsimdsort.so.
//
// They cannot pause for a safepoint. So the longest ranges are split by the Java code, those of middle length are split
// here, and short ones are sorted whole. The Java code has already set aside NaNs and negative zeros.
#include <dlfcn.h>
#include <algorithm>
#include <functional>

#include "base/settings.h"
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/fresh_objects.h"
#include "x64/leaves/features.h"

namespace ijen::leaves {
namespace {

// Below the first, the gain would not pay for loading the library. The others each take about a millisecond at most.
constexpr int32_t kShortestRange = 48, kLongestSorted = 1 << 16, kLongestSplit = 1 << 21;

// An element's `type` is its code for newarray.
struct SortRoutines {
  void (*sort)(void* elements, int type, int32_t start, int32_t end) = nullptr;
  // Gives the final places of the two pivots in `bounds`.
  void (*partition)(void* elements, int type, int32_t start, int32_t end, int32_t* bounds, int32_t first_pivot,
                    int32_t second_pivot) = nullptr;
};

SortRoutines load_sort_routines() {
  void* library = dlopen((settings.java_home + "/lib/libsimdsort.so").c_str(), RTLD_LAZY);
  if (library == nullptr) return {};
  const bool is_wide = processor_has(Feature::QuickAvx512);
  return {reinterpret_cast<decltype(SortRoutines::sort)>(dlsym(library, is_wide ? "avx512_sort" : "avx2_sort")),
          reinterpret_cast<decltype(SortRoutines::partition)>(
              dlsym(library, is_wide ? "avx512_partition" : "avx2_partition"))};
}

// They are null if the JDK was built without them.
const SortRoutines& sort_routines() {
  static const SortRoutines kRoutines = load_sort_routines();
  return kRoutines;
}

bool has_range_to_sort(Ref<Array> array, int32_t start, int32_t end, int32_t longest) {
  const int64_t count = int64_t{end} - start;
  return holds(array, start, count) && count >= kShortestRange && count <= longest;
}

// The Java code merges the runs of a range that starts with a long one. That takes linear time if it is nearly sorted.
template <class Element>
bool starts_with_run(const Element* first) {
  constexpr int kRunLength = 16;
  return std::is_sorted(first, first + kRunLength) || std::is_sorted(first, first + kRunLength, std::greater());
}

// `depth` is 0 for the range that the program has asked for.
template <class Element>
Value sort_range(Ref<> /*sorter*/, Ref<PrimitiveArray<Element>> array, int32_t depth, int32_t start, int32_t end) {
  if (!has_range_to_sort(array, start, end, kLongestSorted)) return kDeclined;
  if ((depth == 0 && starts_with_run(array->data() + start)) || sort_routines().sort == nullptr) return kDeclined;
  sort_routines().sort(array->data(), static_cast<int>(array->klass().element_type), start, end);
  return {};
}

template <class Element>
Value split_range(Ref<PrimitiveArray<Element>> array, int32_t start, int32_t end, int32_t first_pivot,
                  int32_t second_pivot) {
  if (!has_range_to_sort(array, start, end, kLongestSplit) || sort_routines().partition == nullptr) return kDeclined;
  if (first_pivot <= start || second_pivot <= first_pivot || second_pivot >= end - 1) return kDeclined;
  const auto bounds = try_allocate_array<IntArray>(primitive_array_class(BasicType::Int), 2);
  if (!bounds) return kDeclined;
  sort_routines().partition(array->data(), static_cast<int>(array->klass().element_type), start, end, bounds->data(),
                            first_pivot, second_pivot);
  return bounds;
}

}  // namespace

// Without AVX-512, the library has no routines for elements of 64 bits.
Leaf sort_ints_leaf() { return with(Feature::Avx2, {sort_range<int32_t>, kMayDecline}); }
Leaf sort_floats_leaf() { return with(Feature::Avx2, {sort_range<float>, kMayDecline}); }
Leaf sort_longs_leaf() { return with(Feature::QuickAvx512, {sort_range<int64_t>, kMayDecline}); }
Leaf sort_doubles_leaf() { return with(Feature::QuickAvx512, {sort_range<double>, kMayDecline}); }
Leaf partition_ints_leaf() { return with(Feature::Avx2, {split_range<int32_t>, kMayDecline}); }
Leaf partition_floats_leaf() { return with(Feature::Avx2, {split_range<float>, kMayDecline}); }
Leaf partition_longs_leaf() { return with(Feature::QuickAvx512, {split_range<int64_t>, kMayDecline}); }
Leaf partition_doubles_leaf() { return with(Feature::QuickAvx512, {split_range<double>, kMayDecline}); }

}  // namespace ijen::leaves
