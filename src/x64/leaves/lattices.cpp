// The number-theoretic transforms (NTT) of ML-DSA (FIPS 204) and ML-KEM (FIPS 203), and the products between them.
//
// Both multiply in Montgomery's way, which gives a * b / R modulo q, and leave their results only partly reduced. Each
// leaf gives the very numbers that the JDK's own code does. No branch or address depends on them.
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

using ShortArray = PrimitiveArray<int16_t>;
using Coefficients = Vector<int32_t, 32>;
constexpr int kDegree = 256, kInVector = 8;

struct Dsa {
  static constexpr int32_t kModulus = 8'380'417, kRoot = 1753, kBitsOfR = 32, kLayers = 8;

  [[gnu::target("avx2")]] static Coefficients multiply(Coefficients a, Coefficients b) {
    const __m256i even = reduced_products(__m256i(a), __m256i(b));
    const __m256i odd = reduced_products(_mm256_srli_epi64(__m256i(a), 32), _mm256_srli_epi64(__m256i(b), 32));
    return reinterpret_cast<Coefficients>(_mm256_srli_epi64(even, 32) | odd);
  }

 private:
  // Of the even lanes, each less the multiple of q that clears its low half.
  [[gnu::target("avx2")]] static __m256i reduced_products(__m256i a, __m256i b) {
    constexpr int32_t kInverseOfModulus = 58'728'449;
    const __m256i products = _mm256_mul_epi32(a, b);
    const __m256i multiples = _mm256_mul_epi32(products, _mm256_set1_epi32(kInverseOfModulus));
    return _mm256_sub_epi64(products, _mm256_mul_epi32(multiples, _mm256_set1_epi32(kModulus)));
  }
};

struct Kem {
  static constexpr int32_t kModulus = 3329, kRoot = 17, kBitsOfR = 20, kLayers = 7;

  [[gnu::target("avx2")]] static Coefficients multiply(Coefficients a, Coefficients b) {
    using Wrapping = Vector<uint32_t, 32>;
    constexpr uint32_t kInverseOfModulus = 586'497, kSpareBits = 32 - kBitsOfR;
    const Wrapping products = Wrapping(a) * Wrapping(b);
    const Coefficients multiples = Coefficients(products * (kInverseOfModulus << kSpareBits)) >> kSpareBits;
    return (Coefficients(products) >> kBitsOfR) - (multiples * kModulus >> kBitsOfR);
  }
};

// base^exponent * R, as the number nearest to zero that is the same modulo q.
template <class Ring>
constexpr int32_t times_r(int64_t base, int exponent = 1) {
  int64_t result = (int64_t{1} << Ring::kBitsOfR) % Ring::kModulus;
  for (; exponent != 0; exponent /= 2, base = base * base % Ring::kModulus) {
    if (exponent % 2 != 0) result = result * base % Ring::kModulus;
  }
  return static_cast<int32_t>(result > Ring::kModulus / 2 ? result - Ring::kModulus : result);
}

template <class Ring>
constexpr int32_t kRSquared = times_r<Ring>(2, Ring::kBitsOfR);

constexpr int reversed_bits(int number, int count) {
  int reversed = 0;
  for (int bit = 0; bit < count; ++bit) reversed = reversed << 1 | (number >> bit & 1);
  return reversed;
}

enum class Way : uint8_t { Forward, Inverse };

// A layer with n groups of butterflies has their factors at indexes from n. A vector may be read from any index.
template <class Ring, Way way>
constexpr auto kTwiddles = [] {
  std::array<int32_t, (1 << Ring::kLayers) + kInVector> factors{};
  for (int i = 1; i < 1 << Ring::kLayers; ++i) {
    const int mirrored = 3 * static_cast<int>(std::bit_floor(static_cast<unsigned>(i))) - 1 - i;
    const int32_t zeta = times_r<Ring>(Ring::kRoot, reversed_bits(way == Way::Forward ? i : mirrored, Ring::kLayers));
    factors[i] = way == Way::Forward ? zeta : -zeta;
  }
  return factors;
}();

// The shuffles for butterflies whose two ends lie in one vector, `distance` lanes apart. Of two vectors, they gather
// one end of each butterfly, spread the factors to match, and put the ends back.
template <size_t distance, size_t end>
constexpr size_t gathered(size_t lane, size_t /*count*/) {
  return lane / distance * 2 * distance + lane % distance + end * distance;
}
template <size_t distance>
constexpr size_t group_of_lane(size_t lane, size_t /*count*/) {
  return lane / distance;
}
template <size_t distance, size_t vector>
constexpr size_t scattered(size_t lane, size_t count) {
  const size_t place = vector * count + lane;
  return place / (2 * distance) * distance + place % distance + place / distance % 2 * count;
}

struct Ends {
  Coefficients low, high;
};

template <size_t distance>
[[gnu::target("avx2")]] Ends load_ends(const int32_t* at) {
  Ends ends;
  const Coefficients first = load_vector<int32_t, 32>(at), second = load_vector<int32_t, 32>(at + kInVector);
  shuffle<int32_t, gathered<distance, 0>>(ends.low, first, second);
  shuffle<int32_t, gathered<distance, 1>>(ends.high, first, second);
  return ends;
}

template <size_t distance>
[[gnu::target("avx2")]] void store_ends(int32_t* at, Ends ends) {
  Coefficients first, second;
  shuffle<int32_t, scattered<distance, 0>>(first, ends.low, ends.high);
  shuffle<int32_t, scattered<distance, 1>>(second, ends.low, ends.high);
  store(at, first);
  store(at + kInVector, second);
}

template <class Ring, Way way>
[[gnu::target("avx2")]] Ends butterflies(Ends ends, Coefficients factors) {
  if (way == Way::Inverse) return {ends.low + ends.high, Ring::multiply(ends.low - ends.high, factors)};
  const Coefficients product = Ring::multiply(factors, ends.high);
  return {ends.low + product, ends.low - product};
}

template <class Ring, Way way, int distance>
[[gnu::target("avx2"), gnu::flatten]] void transform_layer(int32_t* polynomial) {
  const int32_t* twiddles = kTwiddles<Ring, way>.data() + kDegree / (2 * distance);
  for (int first = 0; first < kDegree / 2; first += kInVector) {
    const int group = first / distance;
    int32_t* at = polynomial + group * 2 * distance + first % distance;
    if constexpr (distance >= kInVector) {
      const Ends given{load_vector<int32_t, 32>(at), load_vector<int32_t, 32>(at + distance)};
      const Ends ends = butterflies<Ring, way>(given, Coefficients{} + twiddles[group]);
      store(at, ends.low);
      store(at + distance, ends.high);
    } else {
      Coefficients factors = load_vector<int32_t, 32>(twiddles + group);
      shuffle<int32_t, group_of_lane<distance>>(factors, factors, factors);
      store_ends<distance>(at, butterflies<Ring, way>(load_ends<distance>(at), factors));
    }
  }
}

// The inverse leaves its result too large by 2^layers.
template <class Ring, Way way, int layer = 0>
void transform(int32_t* polynomial) {
  constexpr int kDistance = kDegree / 2 >> (way == Way::Forward ? layer : Ring::kLayers - 1 - layer);
  transform_layer<Ring, way, kDistance>(polynomial);
  if constexpr (layer + 1 < Ring::kLayers) transform<Ring, way, layer + 1>(polynomial);
}

template <class Ring>
[[gnu::target("avx2")]] void scale(int32_t* polynomial, int32_t factor) {
  for (int32_t* at = polynomial; at != polynomial + kDegree; at += kInVector)
    store(at, Ring::multiply(load_vector<int32_t, 32>(at), Coefficients{} + factor));
}

constexpr Value kDone = 1;

template <Way way>
Value transform_for_dsa(Ref<IntArray> polynomial) {
  if (!holds(polynomial, 0, kDegree)) return kDeclined;
  transform<Dsa, way>(polynomial->data());
  return kDone;
}

Value scale_for_dsa(Ref<IntArray> polynomial, int32_t factor) {
  if (!holds(polynomial, 0, kDegree)) return kDeclined;
  scale<Dsa>(polynomial->data(), factor);
  return kDone;
}

[[gnu::target("avx2")]] Value multiply_for_dsa(Ref<IntArray> product, Ref<IntArray> a, Ref<IntArray> b) {
  if (!holds(product, 0, kDegree) || !holds(a, 0, kDegree) || !holds(b, 0, kDegree)) return kDeclined;
  for (int at = 0; at < kDegree; at += kInVector) {
    const Coefficients b_times_r =
        Dsa::multiply(load_vector<int32_t, 32>(b->data() + at), Coefficients{} + kRSquared<Dsa>);
    store(product->data() + at, Dsa::multiply(load_vector<int32_t, 32>(a->data() + at), b_times_r));
  }
  return kDone;
}

// ML-KEM keeps its coefficients as shorts, and computes on ints.
class Widened {
 public:
  [[gnu::target("avx2")]] explicit Widened(Ref<ShortArray> array) {
    for (int at = 0; at < kDegree; at += kInVector)
      store256(ints_ + at, _mm256_cvtepi16_epi32(load128(array->data() + at)));
  }

  int32_t* data() { return ints_; }

  [[gnu::target("avx2")]] void copy_to(Ref<ShortArray> array) const {
    for (int at = 0; at < kDegree; at += kInVector) {
      store(array->data() + at, __builtin_convertvector(load_vector<int32_t, 32>(ints_ + at), Vector<int16_t, 16>));
    }
  }

 private:
  int32_t ints_[kDegree];
};

template <Way way>
Value transform_for_kem(Ref<ShortArray> polynomial) {
  constexpr int32_t kInverseOfTwo = (Kem::kModulus + 1) / 2;
  if (!holds(polynomial, 0, kDegree)) return kDeclined;
  Widened ints(polynomial);
  transform<Kem, way>(ints.data());
  if (way == Way::Inverse) scale<Kem>(ints.data(), times_r<Kem>(kInverseOfTwo, Kem::kLayers));
  ints.copy_to(polynomial);
  return kDone;
}

// After the transform, pair i of coefficients is a polynomial modulo x^2 less this number (algorithm 11).
constexpr auto kSquaresOfX = [] {
  std::array<int32_t, kDegree / 2> squares{};
  for (int i = 0; i < kDegree / 2; ++i) squares[i] = times_r<Kem>(Kem::kRoot, 2 * reversed_bits(i, Kem::kLayers) + 1);
  return squares;
}();

[[gnu::target("avx2")]] Value multiply_for_kem(Ref<ShortArray> product, Ref<ShortArray> first, Ref<ShortArray> second) {
  if (!holds(product, 0, kDegree) || !holds(first, 0, kDegree) || !holds(second, 0, kDegree)) return kDeclined;
  Widened ints(first), others(second);
  for (int at = 0; at < kDegree; at += 2 * kInVector) {
    const Ends a = load_ends<1>(ints.data() + at), b = load_ends<1>(others.data() + at);
    const Coefficients wrapped =
        Kem::multiply(Kem::multiply(a.high, b.high), load_vector<int32_t, 32>(&kSquaresOfX[at / 2]));
    store_ends<1>(ints.data() + at,
                  {Kem::multiply(a.low, b.low) + wrapped, Kem::multiply(a.low, b.high) + Kem::multiply(a.high, b.low)});
  }
  scale<Kem>(ints.data(), kRSquared<Kem>);
  ints.copy_to(product);
  return kDone;
}

}  // namespace

Leaf dsa_transform_leaf() { return with(Feature::Avx2, {transform_for_dsa<Way::Forward>, kMayDecline}); }
Leaf dsa_inverse_leaf() { return with(Feature::Avx2, {transform_for_dsa<Way::Inverse>, kMayDecline}); }
Leaf dsa_multiply_leaf() { return with(Feature::Avx2, {multiply_for_dsa, kMayDecline}); }
Leaf dsa_scale_leaf() { return with(Feature::Avx2, {scale_for_dsa, kMayDecline}); }
Leaf kem_transform_leaf() { return with(Feature::Avx2, {transform_for_kem<Way::Forward>, kMayDecline}); }
Leaf kem_inverse_leaf() { return with(Feature::Avx2, {transform_for_kem<Way::Inverse>, kMayDecline}); }
Leaf kem_multiply_leaf() { return with(Feature::Avx2, {multiply_for_kem, kMayDecline}); }

}  // namespace ijen::leaves
