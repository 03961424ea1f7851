// The layout of objects and arrays.
#pragma once

#include <span>

#include "base/arena.h"
#include "base/bits.h"
#include "base/typed_number.h"
#include "classfile/basic_type.h"
#include "object/barrier.h"
#include "object/ref.h"

namespace ijen {

struct Class;

// A place in an object, in bytes from its start. That of a field is small; Unsafe reaches to the end of any array.
using ObjectOffset = TypedNumber<struct ObjectOffsetKind, ptrdiff_t>;
using FieldOffset = TypedNumber<ObjectOffsetKind>;

// The second word of the header.
namespace status {
inline constexpr uint32_t kHeld = 1;    // Some thread has the object's monitor.
inline constexpr uint32_t kParked = 2;  // Some thread sleeps until the monitor is free.
inline constexpr int kAgeShift = 2;
inline constexpr uint32_t kMaxAge = 15, kAgeMask = kMaxAge << kAgeShift;
inline constexpr uint32_t kCollectorBit = 1 << 6;
inline constexpr int kHashShift = 7;  // A hash of 0 is one not yet chosen.
}  // namespace status

class Object {
 public:
  static constexpr int kHeaderSize = 8;
  static constexpr FieldOffset kClassOffset{0}, kStatusOffset{4}, kFirstFieldOffset{kHeaderSize};

  Class& klass() const { return *class_; }
  std::atomic<uint32_t>& status() { return status_; }
  // Makes zeroed memory an object.
  void set_class(Class& klass) { class_.release(&klass); }

  // In bytes, a multiple of the alignment. Defined in object/shape.h.
  size_t size() const;
  // For an object whose header another thread may overwrite.
  size_t size_as(const Class& type) const;

  template <class T>
  T* address_at(ptrdiff_t offset) const {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(this) + offset);
  }

  template <class T>
  T get(ObjectOffset offset) const {
    if constexpr (kIsRef<T>) {
      return T::from_bits(barrier::load(address_at<StoredRef>(offset)).bits());
    } else {
      return *address_at<volatile T>(offset);
    }
  }

  template <class T>
  void set(ObjectOffset offset, T value) {
    if constexpr (kIsRef<T>) {
      barrier::store(address_at<StoredRef>(offset), value);
    } else {
      *address_at<volatile T>(offset) = value;
    }
  }

  // For a type that is known only at run time. A boolean is stored as its lowest bit.
  Value get_value(BasicType type, ObjectOffset offset) const;
  void set_value(BasicType type, ObjectOffset offset, Value value);

 private:
  Meta<Class> class_;
  std::atomic<uint32_t> status_;
};

class Array : public Object {
 public:
  static constexpr FieldOffset kLengthOffset{8};
  static constexpr int32_t kMaxLength = INT32_MAX - 2;  // As HotSpot's.

  // Bytes start on a multiple of 8 too: programs view them as longs, and the JDK refuses atomic access to others.
  static constexpr int data_offset(size_t element_size) { return element_size == 1 || element_size == 8 ? 16 : 12; }
  static constexpr int data_offset(BasicType element) { return data_offset(size_in_bytes(element)); }
  static constexpr ObjectOffset element_offset(BasicType element, size_t index) {
    return ObjectOffset(data_offset(element) + (index << size_shift(element)));
  }
  static size_t size_for(BasicType element, size_t length) {
    return align_up(static_cast<size_t>(element_offset(element, length)), object_alignment());
  }

  int32_t length() const { return *address_at<int32_t>(kLengthOffset); }
};

template <class Element>
class PrimitiveArray : public Array {
 public:
  Element* data() const { return address_at<Element>(data_offset(sizeof(Element))); }
  std::span<Element> elements() const { return {data(), static_cast<size_t>(length())}; }
};

using ByteArray = PrimitiveArray<uint8_t>;
using IntArray = PrimitiveArray<int32_t>;
using LongArray = PrimitiveArray<int64_t>;

// Neither bounds nor types are checked.
class ObjectArray : public Array {
 public:
  StoredRef* data() const { return address_at<StoredRef>(data_offset(BasicType::Reference)); }
  Ref<> at(size_t index) const { return barrier::load(data() + index); }
  void store(size_t index, Ref<> value) const { barrier::store(data() + index, value); }
};

}  // namespace ijen
