// Reading private state of the JDK for a short cut that the VM can do without.
//
// A field of known.def must exist. One of these may have gone in an update of the JDK: it then reads as zero, and
// `jdk_field_is_missing` tells the reader to trust nothing that it has read.
#pragma once

#include <atomic>

#include "loading/loader.h"

namespace ijen {

inline constinit std::atomic<bool> jdk_field_is_missing = false;

// Of the boot loader. Nothing here loads it.
class JdkClass {
 public:
  constexpr explicit JdkClass(const char* name) : name_(name) {}

  Class* find() {
    if (Class* known = class_.acquire()) return known;
    Class* loaded = Loader::boot().find(Name(name_));
    return loaded != nullptr ? class_.publish(loaded) : nullptr;
  }
  // A subclass does not count, as it may behave otherwise.
  bool is_class_of(Ref<> object) { return object && &object->klass() == find(); }

 private:
  const char* name_;
  Meta<Class> class_;
};

template <class T = Ref<>>
class JdkField {
 public:
  constexpr JdkField(JdkClass& holder, const char* name, const char* descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  // Zero for null, and for an object of another class. No safepoint.
  T of(Ref<> object) {
    const Class* holder = object ? holder_.find() : nullptr;
    if (holder == nullptr || !object->klass().is_subtype_of(*holder)) return T{};
    int32_t offset = offset_.load(std::memory_order_relaxed);
    if (offset == 0) [[unlikely]] {
      const Field* field = holder->declared_field(Name(name_), Name(descriptor_));
      if (field == nullptr || field->is_static()) {
        jdk_field_is_missing = true;
        return T{};
      }
      offset_ = offset = field->offset;
    }
    return object->get<T>(FieldOffset{offset});
  }

 private:
  JdkClass& holder_;
  const char* name_;
  const char* descriptor_;
  std::atomic<int32_t> offset_ = 0;
};

}  // namespace ijen
