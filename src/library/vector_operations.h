// The numbers and classes by which the Vector API describes its operations to the VM.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "library/version.h"

namespace ijen::vector_api {

inline constexpr std::string_view kVectorClass = "jdk/internal/vm/vector/VectorSupport$Vector";
inline constexpr std::string_view kMaskClass = "jdk/internal/vm/vector/VectorSupport$VectorMask";
inline constexpr std::string_view kShuffleClass = "jdk/internal/vm/vector/VectorSupport$VectorShuffle";
// The methods of VectorSupport that the optimizer knows. `Rebox` only gives its argument.
enum class Entry : uint8_t {
  FromBits,
  AddIndex,
  MaskOfRange,
  Unary,
  Binary,
  Ternary,
  ShiftByInt,
  Reduction,
  Extract,
  Insert,
  Compare,
  Test,
  MaskReduction,
  Blend,
  Rearrange,
  SelectFrom,
  ShuffleToVector,
  MoveByMask,
  Convert,
  Load,
  LoadMasked,
  Store,
  StoreMasked,
  Rebox,
};

// No two have the same name.
inline std::optional<Entry> entry_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Entry> kEntries[] = {
      {"broadcastCoerced", Entry::FromBits},
      {"fromBitsCoerced", Entry::FromBits},
      {"indexVector", Entry::AddIndex},
      {"indexPartiallyInUpperRange", Entry::MaskOfRange},
      {"unaryOp", Entry::Unary},
      {"binaryOp", Entry::Binary},
      {"ternaryOp", Entry::Ternary},
      {"broadcastInt", Entry::ShiftByInt},
      {"reductionCoerced", Entry::Reduction},
      {"extract", Entry::Extract},
      {"insert", Entry::Insert},
      {"compare", Entry::Compare},
      {"test", Entry::Test},
      {"maskReductionCoerced", Entry::MaskReduction},
      {"blend", Entry::Blend},
      {"rearrangeOp", Entry::Rearrange},
      {"selectFromOp", Entry::SelectFrom},
      {"shuffleToVector", Entry::ShuffleToVector},
      {"compressExpandOp", Entry::MoveByMask},
      {"convert", Entry::Convert},
      {"load", Entry::Load},
      {"loadMasked", Entry::LoadMasked},
      {"store", Entry::Store},
      {"storeMasked", Entry::StoreMasked},
      {"maybeRebox", Entry::Rebox},
  };
  for (const auto& [own_name, entry] : kEntries) {
    if (own_name == name) return entry;
  }
  return std::nullopt;
}

// Most of VectorSupport's methods then have parameters for a mask and its class.
inline bool operations_take_masks() { return known::jdk_version >= 21; }
// A load or a store then has a boolean after its address.
inline bool accesses_tell_of_segments() { return known::jdk_version >= 25; }
// Otherwise a shuffle's numbers are as wide as the lanes that it moves.
inline bool shuffles_have_bytes() { return known::jdk_version < 25; }

// Those that the optimizer knows, by their numbers since JDK 21.
enum class Operation : int32_t {
  Abs = 0,
  Neg = 1,
  Sqrt = 2,
  BitCount = 3,
  Add = 4,
  Sub = 5,
  Mul = 6,
  Div = 7,
  Min = 8,
  Max = 9,
  And = 10,
  Or = 11,
  Xor = 12,
  MultiplyAdd = 13,
  ShiftLeft = 14,
  ShiftRight = 15,
  UnsignedShiftRight = 16,
  Cast = 17,
  UnsignedCast = 18,
  Reinterpret = 19,
  TrueCount = 20,
  FirstTrue = 21,
  LastTrue = 22,
  MaskToLong = 23,
  RotateLeft = 24,
  RotateRight = 25,
  Compress = 26,
  Expand = 27,
  CompressMask = 28,
  TrailingZeros = 29,
  LeadingZeros = 30,
  ReverseBytes = 32,
  SaturatingAdd = 119,
  SaturatingSub = 120,
  UnsignedSaturatingAdd = 121,
  UnsignedSaturatingSub = 122,
  UnsignedMin = 123,
  UnsignedMax = 124,
};

// JDK 17 has no unsigned cast, so the four numbers from there on are lower by one.
inline Operation operation_of(int64_t number) {
  constexpr int64_t kFirstMoved = 18, kLastMoved = 21;
  const bool is_moved = known::jdk_version < 21 && number >= kFirstMoved && number <= kLastMoved;
  return static_cast<Operation>(is_moved ? number + 1 : number);
}

// Of a comparison.
enum class Condition : uint8_t { Equal = 0, Greater = 1, Less = 3, Unequal = 4, LessOrEqual = 5, GreaterOrEqual = 7 };
inline constexpr int64_t kUnsignedCondition = 16;

}  // namespace ijen::vector_api
