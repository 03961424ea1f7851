// BigInteger's multiplications and shifts. It keeps ints with the most significant first; multiplying is done on 64-bit
// limbs with the least significant first, which takes a quarter of the products.
#include <algorithm>
#include <memory>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/fresh_objects.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

using Limb = uint64_t;
using TwoLimbs = unsigned __int128;

// A number for the length of a call: on the stack, unless it is larger than those of cryptography.
class Limbs {
 public:
  // Not cleared.
  explicit Limbs(size_t size) : size_(size) {
    if (size > std::size(small_)) {
      large_ = std::make_unique<Limb[]>(size);
      data_ = large_.get();
    }
  }

  Limbs(Ref<IntArray> array, size_t ints) : Limbs((ints + 1) / 2) {
    const int32_t* end = array->data() + ints;
    for (size_t i = 0; i < ints / 2; ++i) data_[i] = std::rotl(load_unaligned<Limb>(end - 2 * i - 2), 32);
    if (ints % 2 != 0) data_[ints / 2] = static_cast<uint32_t>(array->data()[0]);
  }

  Limb* data() const { return data_; }
  size_t size() const { return size_; }
  Limb& operator[](size_t index) const { return data_[index]; }

 private:
  Limb small_[256];
  std::unique_ptr<Limb[]> large_;
  Limb* data_ = small_;
  size_t size_;
};

void store_ints(Ref<IntArray> array, size_t ints, const Limb* limbs) {
  int32_t* end = array->data() + ints;
  for (size_t i = 0; i < ints / 2; ++i) store_unaligned(end - 2 * i - 2, std::rotl(limbs[i], 32));
  if (ints % 2 != 0) array->data()[0] = static_cast<int32_t>(limbs[ints / 2]);
}

// ADCX and ADOX keep two chains of carries, one in each flag. Compilers do not make such code from the intrinsics.
template <int count>
[[gnu::always_inline]] inline void add_product_run(Limb*& sum, const Limb*& limbs, Limb factor, Limb& carry) {
  Limb low, high;
  asm volatile(R"(
      xor %k[low], %k[low]
      .set .Loffset, 0
      .rept %c[pairs]
        mulx .Loffset(%[limbs]), %[low], %[high]
        adcx %[carry], %[low]
        adox .Loffset(%[sum]), %[low]
        mov %[low], .Loffset(%[sum])
        mulx .Loffset+8(%[limbs]), %[low], %[carry]
        adcx %[high], %[low]
        adox .Loffset+8(%[sum]), %[low]
        mov %[low], .Loffset+8(%[sum])
        .set .Loffset, .Loffset+16
      .endr
      mov $0, %k[low]
      adcx %[low], %[carry]
      adox %[low], %[carry])"
               : [low] "=&r"(low), [high] "=&r"(high), [carry] "+&r"(carry)
               : [sum] "r"(sum), [limbs] "r"(limbs), "d"(factor), [pairs] "i"(count / 2)
               : "cc", "memory");
  sum += count;
  limbs += count;
}

// Adds limbs * factor to as many limbs of the sum, and gives the limb that is carried out.
[[gnu::always_inline]] inline Limb add_product(Limb* sum, const Limb* limbs, size_t count, Limb factor) {
  Limb carry = 0;
  if ((count & 1) != 0) {
    const TwoLimbs total = TwoLimbs{*limbs++} * factor + *sum;
    *sum++ = total;
    carry = total >> 64;
  }
  if ((count & 2) != 0) add_product_run<2>(sum, limbs, factor, carry);
  if ((count & 4) != 0) add_product_run<4>(sum, limbs, factor, carry);
  if ((count & 8) != 0) add_product_run<8>(sum, limbs, factor, carry);
  for (; count >= 16; count -= 16) add_product_run<16>(sum, limbs, factor, carry);
  return carry;
}

void multiply_limbs(Limb* product, const Limbs& a, const Limbs& b) {
  const Limbs& longer = a.size() >= b.size() ? a : b;
  const Limbs& shorter = a.size() >= b.size() ? b : a;
  const size_t size = longer.size();
  const Limb* limbs = longer.data();
  std::fill_n(product, size, 0);
  for (const Limb factor : std::span(shorter.data(), shorter.size())) {
    product[size] = add_product(product, limbs, size, factor);
    ++product;
  }
}

// Each product of two different limbs is made once and doubled.
void square_limbs(Limb* product, const Limbs& number) {
  const size_t size = number.size();
  const Limb* limbs = number.data();
  std::fill_n(product, size, 0);
  for (size_t i = 0; i < size; ++i) {
    product[size + i] = add_product(product + 2 * i + 1, limbs + i + 1, size - i - 1, limbs[i]);
  }
  Limb shifted_out = 0, carry = 0;
  for (size_t i = 0; i < size; ++i) {
    const auto crossed = load_unaligned<TwoLimbs>(product + 2 * i);
    const TwoLimbs doubled = crossed << 1 | shifted_out;
    const TwoLimbs total = TwoLimbs{limbs[i]} * limbs[i] + carry + doubled;
    store_unaligned(product + 2 * i, total);
    shifted_out = crossed >> 127;
    carry = total < doubled;
  }
}

bool is_below(const Limb* number, const Limbs& bound) {
  for (size_t i = bound.size(); i-- > 0;) {
    if (number[i] != bound[i]) return number[i] < bound[i];
  }
  return false;
}

// Gives the borrow.
Limb subtract_limbs(Limb* number, const Limbs& amount) {
  Limb borrow = 0;
  for (size_t i = 0; i < amount.size(); ++i) {
    const TwoLimbs difference = TwoLimbs{number[i]} - amount[i] - borrow;
    number[i] = difference;
    borrow = difference >> 127;
  }
  return borrow;
}

// Montgomery's reduction: adds the multiple of the modulus that clears the product's lower half, and gives the upper.
// `inverse` times the modulus is -1 in the lowest limb.
const Limb* reduce_limbs(Limb* product, const Limbs& modulus, Limb inverse) {
  const size_t size = modulus.size();
  const Limb* limbs = modulus.data();
  Limb overflow = 0;
  for (size_t i = 0; i < size; ++i, ++product) {
    const Limb carry = add_product(product, limbs, size, *product * inverse);
    const bool wrapped = __builtin_add_overflow(product[size], overflow, &product[size]);
    overflow = __builtin_add_overflow(product[size], carry, &product[size]) || wrapped;
  }
  // Both factors were below the modulus, so once is enough.
  if (overflow != 0 || !is_below(product, modulus)) subtract_limbs(product, modulus);
  return product;
}

// The JDK multiplies larger numbers in parts. If one is huge and the other is not, its own loop does the work.
bool takes_long(int64_t x_length, int64_t y_length) {
  constexpr int kProductsForAnElement = 16;
  return is_long(x_length * y_length / kProductsForAnElement);
}

Value multiply_ints(Ref<IntArray> x, int32_t x_length, Ref<IntArray> y, int32_t y_length, Ref<IntArray> result) {
  if (!holds(x, 0, x_length) || !holds(y, 0, y_length) || x_length == 0 || y_length == 0) return kDeclined;
  if (takes_long(x_length, y_length)) return kDeclined;
  const int64_t length = int64_t{x_length} + y_length;
  if (!holds(result, 0, length)) result = try_allocate_array<IntArray>(x->klass(), length);
  if (!result || result == x || result == y) return kDeclined;
  const Limbs a(x, x_length), b(y, y_length), product(a.size() + b.size());
  multiply_limbs(product.data(), a, b);
  store_ints(result, length, product.data());
  return result;
}

Value square_ints(Ref<IntArray> x, int32_t length, Ref<IntArray> result, int32_t result_length) {
  if (!holds(x, 0, length) || length == 0 || takes_long(length, length) || !result || result == x) return kDeclined;
  if (result_length != int64_t{2} * length || result->length() != result_length) return kDeclined;
  const Limbs number(x, length), product(2 * number.size());
  square_limbs(product.data(), number);
  store_ints(result, result_length, product.data());
  return result;
}

// Adds the first `length` ints of `in`, times the factor, to those that end `offset` before the end of `out`.
Value add_product_of_ints(Ref<IntArray> out, Ref<IntArray> in, int32_t offset, int32_t length, uint32_t factor) {
  if (!holds(in, 0, length) || !holds(out, offset, length) || in == out || is_long(length)) return kDeclined;
  const int32_t* source = in->data();
  int32_t* target = out->data() + (out->length() - offset - length);
  Limb carry = 0;
  for (; length >= 2; length -= 2) {
    const TwoLimbs total = TwoLimbs{std::rotl(load_unaligned<Limb>(source + length - 2), 32)} * factor +
                           std::rotl(load_unaligned<Limb>(target + length - 2), 32) + carry;
    store_unaligned(target + length - 2, std::rotl(static_cast<Limb>(total), 32));
    carry = total >> 64;
  }
  if (length == 0) return carry;
  carry += Limb{factor} * static_cast<uint32_t>(*source) + static_cast<uint32_t>(*target);
  *target = static_cast<int32_t>(carry);
  return carry >> 32;
}

// The Java code gives a new array of twice the length. Its callers read only the first half, and pass `result` for
// this.
Value montgomery_multiply(Ref<IntArray> x, Ref<IntArray> y, Ref<IntArray> modulus, int32_t length, Limb inverse,
                          Value /*unused*/, Ref<IntArray> result) {
  if (!holds(x, 0, length) || !holds(y, 0, length) || !holds(modulus, 0, length)) return kDeclined;
  if (!holds(result, 0, length) || length == 0 || length % 2 != 0 || takes_long(length, length)) return kDeclined;
  const Limbs a(x, length), product(length);
  if (x == y) {
    square_limbs(product.data(), a);
  } else {
    multiply_limbs(product.data(), a, Limbs(y, length));
  }
  store_ints(result, length, reduce_limbs(product.data(), Limbs(modulus, length), inverse));
  return result;
}

Value montgomery_square(Ref<IntArray> x, Ref<IntArray> modulus, int32_t length, Limb inverse, Value /*unused*/,
                        Ref<IntArray> result) {
  return montgomery_multiply(x, x, modulus, length, inverse, {}, result);
}

// Gives an int, or a vector of them, the 32 bits that begin `count` bits into it and go on in the next int.
template <class Ints>
[[gnu::target("avx2")]] void funnel(int32_t* target, const int32_t* source, int count) {
  Ints ints, next;
  load(ints, source);
  load(next, source + 1);
  store(target, ints << count | next >> (32 - count));
}

// A shift to the right is one to the left by the rest of an int. `order` is that of the Java code, which may work in
// place.
template <Order order>
[[gnu::target("avx2")]] Value shift_ints(Ref<IntArray> to, Ref<IntArray> from, int32_t start, int32_t bits,
                                         int32_t length) {
  using Ints = Vector<uint32_t, 32>;
  constexpr int32_t kLanes = sizeof(Ints) / sizeof(int32_t);
  if (!holds(to, start, length) || !holds(from, 1, length) || is_long(length) || bits < 1 || bits > 31)
    return kDeclined;
  const int32_t start_in_place = order == Order::Forward ? 0 : 1;
  if (start > 1 || (to == from && start != start_in_place)) return kDeclined;
  int32_t* target = to->data() + start;
  const int32_t* source = from->data();
  if constexpr (order == Order::Forward) {
    int32_t at = 0;
    for (; length - at >= kLanes; at += kLanes) funnel<Ints>(target + at, source + at, bits);
    for (; at < length; ++at) funnel<uint32_t>(target + at, source + at, bits);
  } else {
    int32_t end = length;
    for (; end >= kLanes; end -= kLanes) funnel<Ints>(target + end - kLanes, source + end - kLanes, 32 - bits);
    for (; end > 0; --end) funnel<uint32_t>(target + end - 1, source + end - 1, 32 - bits);
  }
  return {};
}

}  // namespace

Leaf big_multiply_leaf() { return with(Feature::Adx, {multiply_ints, kMayDecline}); }
Leaf big_square_leaf() { return with(Feature::Adx, {square_ints, kMayDecline}); }
Leaf big_multiply_add_leaf() { return {add_product_of_ints, kMayDecline}; }
Leaf big_shift_left_leaf() { return with(Feature::Avx2, {shift_ints<Order::Forward>, kMayDecline}); }
Leaf big_shift_right_leaf() { return with(Feature::Avx2, {shift_ints<Order::Backward>, kMayDecline}); }
Leaf montgomery_multiply_leaf() { return with(Feature::Adx, {montgomery_multiply, kMayDecline}); }
Leaf montgomery_square_leaf() { return with(Feature::Adx, {montgomery_square, kMayDecline}); }

}  // namespace ijen::leaves
