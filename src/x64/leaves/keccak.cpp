// The permutation of SHA-3 and SHAKE (FIPS 202), on one state or on two at once.
//
// Nettle's makes no use of BMI or AVX-512, and cannot take two states.
#include <array>
#include <bit>
#include <utility>

#include "intrinsics/leaves/arguments.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

// The state is a square of five by five lanes, and lane (x, y) is number x + 5 * y.
constexpr int kKeccakLanes = 25, kKeccakRounds = 24;

// Algorithms 5 and 6: a shift register gives seven bits of each.
constexpr auto kRoundConstants = [] {
  std::array<uint64_t, kKeccakRounds> constants{};
  unsigned bits = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{bits & 1} << ((1 << j) - 1);
      bits = (bits << 1) ^ ((bits & 0x80) != 0 ? 0x171 : 0);
    }
  }
  return constants;
}();

// Algorithm 2.
constexpr auto kRotations = [] {
  std::array<int, kKeccakLanes> rotations{};
  int x = 1, y = 0;
  for (int t = 0; t < kKeccakLanes - 1; ++t) {
    rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return rotations;
}();

// The same lane of two states.
using LanePair = Vector<uint64_t, 16>;

template <int count>
uint64_t rotated_lane(uint64_t lane) {
  return std::rotl(lane, count);
}

template <int count>
[[gnu::target("avx512vl")]] LanePair rotated_lane(LanePair lanes) {
  return reinterpret_cast<LanePair>(_mm_rol_epi64(reinterpret_cast<__m128i>(lanes), count));
}

// The steps rho, pi and chi, and the end of theta, for row y of the result. A row at a time needs few registers.
template <int y, class Lane, int... x>
[[gnu::always_inline]] inline void make_row(Lane* to, const Lane* from, const Lane* mixes,
                                            std::integer_sequence<int, x...> /*columns*/) {
  const Lane row[] = {
      rotated_lane<kRotations[(x + 3 * y) % 5 + 5 * x]>(from[(x + 3 * y) % 5 + 5 * x] ^ mixes[(x + 3 * y) % 5])...};
  ((to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5])), ...);
}

template <class Lane, int... i>
[[gnu::always_inline]] inline void keccak_round(Lane* to, const Lane* from, uint64_t constant,
                                                std::integer_sequence<int, i...> five) {
  const Lane parities[] = {(from[i] ^ from[i + 5] ^ from[i + 10] ^ from[i + 15] ^ from[i + 20])...};
  const Lane mixes[] = {(parities[(i + 4) % 5] ^ rotated_lane<1>(parities[(i + 1) % 5]))...};
  (make_row<i>(to, from, mixes, five), ...);
  to[0] ^= constant;
}

template <class Lane>
[[gnu::always_inline]] inline void permute_lanes(Lane* state) {
  Lane other[kKeccakLanes];
  for (int round = 0; round < kKeccakRounds; round += 2) {
    keccak_round(other, state, kRoundConstants[round], std::make_integer_sequence<int, 5>());
    keccak_round(state, other, kRoundConstants[round + 1], std::make_integer_sequence<int, 5>());
  }
}

[[gnu::target("bmi,bmi2")]] void permute_one(uint64_t* state) { permute_lanes(state); }

[[gnu::target("avx512vl")]] void permute_two(uint64_t* first, uint64_t* second) {
  LanePair state[kKeccakLanes];
#pragma GCC unroll 25
  for (int i = 0; i < kKeccakLanes; ++i) state[i] = LanePair{first[i], second[i]};
  permute_lanes(state);
#pragma GCC unroll 25
  for (int i = 0; i < kKeccakLanes; ++i) {
    first[i] = state[i][0];
    second[i] = state[i][1];
  }
}

// Null if the array is too short.
template <class Stored>
uint64_t* lanes_in(Ref<PrimitiveArray<Stored>> array) {
  return holds_as<uint64_t>(array, 0, kKeccakLanes) ? view_as<uint64_t>(array).data() : nullptr;
}

// Some releases keep the state as bytes, in the order in which this processor has a lane's.
Value permute_digest(Ref<> digest) {
  uint64_t* state = known::SHA3_state.is_in(digest) ? lanes_in(known::SHA3_state.get(digest))
                                                    : lanes_in(known::SHA3_state_21.get_if_in(digest));
  if (state == nullptr) return kDeclined;
  permute_one(state);
  return {};
}

Value permute_both(Ref<LongArray> first_array, Ref<LongArray> second_array) {
  uint64_t* first = lanes_in(first_array);
  uint64_t* second = lanes_in(second_array);
  if (first == nullptr || second == nullptr || first == second) return kDeclined;
  if (processor_has(Feature::Avx512)) {
    permute_two(first, second);
  } else {
    permute_one(first);
    permute_one(second);
  }
  return 1;
}

}  // namespace

Leaf keccak_leaf() { return with(Feature::Avx2, {permute_digest, kMayDecline}); }
Leaf double_keccak_leaf() { return with(Feature::Avx2, {permute_both, kMayDecline}); }

}  // namespace ijen::leaves
