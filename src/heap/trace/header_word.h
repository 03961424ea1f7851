// An object's header as an evacuation sees it: one word, which says whether the object has been reached and where it
// is.
//
// The lower half is the class and the upper half the status. An object that has been copied has a *forwarding* mark in
// place of its class, and its copy in place of its status. One that has been reached and stays where it is has the
// status's collector bit. Either is set by one atomic operation, so two workers never both take an object.
#pragma once

#include <bit>

#include "heap/space/objects.h"

namespace ijen::heap {

class HeaderWord {
 public:
  static constexpr uint32_t kForwarded = 1;  // No class has an odd address.

  static HeaderWord of(const Object& object) { return HeaderWord(__atomic_load_n(place_in(object), __ATOMIC_ACQUIRE)); }
  static HeaderWord forwarding_to(Ref<> copy) { return HeaderWord(in_status(copy.bits()) | kForwarded); }

  // Of the object that has this header. Null if it has not been reached.
  Ref<> new_place_of(Ref<> object) const {
    if (class_bits() == kForwarded) return Ref<>::from_bits(status());
    return (status() & status::kCollectorBit) != 0 ? object : nullptr;
  }

  // These are for a header that does not forward.
  const Class& klass() const { return *Meta<Class>::from_bits(class_bits()); }
  uint32_t age() const { return (status() & status::kAgeMask) >> status::kAgeShift; }
  HeaderWord older() const {
    return age() < status::kMaxAge ? HeaderWord(bits_ + in_status(1 << status::kAgeShift)) : *this;
  }
  HeaderWord staying() const { return HeaderWord(bits_ | in_status(status::kCollectorBit)); }
  HeaderWord no_longer_staying() const { return HeaderWord(bits_ & ~in_status(status::kCollectorBit)); }

  void write_to(const Object& object) const { *place_in(object) = bits_; }
  // If another worker has changed the object's header first, this becomes what that has written.
  bool try_to_replace(const Object& object, HeaderWord replacement) {
    return __atomic_compare_exchange_n(place_in(object), &bits_, replacement.bits_, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
  }

 private:
  static_assert(std::endian::native == std::endian::little && Object::kClassOffset == 0 && Object::kStatusOffset == 4);

  explicit HeaderWord(uint64_t bits) : bits_(bits) {}
  static uint64_t* place_in(const Object& object) { return object.address_at<uint64_t>(0); }
  static constexpr uint64_t in_status(uint32_t bits) { return uint64_t{bits} << 32; }
  uint32_t class_bits() const { return static_cast<uint32_t>(bits_); }
  uint32_t status() const { return static_cast<uint32_t>(bits_ >> 32); }

  uint64_t bits_;
};

inline Ref<> new_place_of(Ref<> object) { return HeaderWord::of(*object).new_place_of(object); }

}  // namespace ijen::heap
