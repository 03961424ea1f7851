// A field of a class that most programs never load. Unlike those of known.def it is found at its first use, and if
// the JDK lacks it, the leaf declines.
#pragma once

#include <atomic>

#include "loading/loader.h"
#include "object/class.h"

namespace ijen::leaves {

template <class T>
class JdkField {
 public:
  constexpr JdkField(const char* holder, const char* name, const char* descriptor)
      : holder_name_(holder), name_(name), descriptor_(descriptor) {}

  bool is_in(Ref<> object) {
    if (!object) return false;
    const Field* field = field_.load(std::memory_order_acquire);
    return field != nullptr ? object->klass().is_subtype_of(*field->holder) : find_in(object->klass());
  }

  // Only after is_in().
  T get(Ref<> object) const { return object->get<T>(FieldOffset{offset()}); }
  void set(Ref<> object, T value) const { object->set<T>(FieldOffset{offset()}, value); }

  // Null if the object has no such field.
  T get_if_in(Ref<> object) { return is_in(object) ? get(object) : T(); }

 private:
  int32_t offset() const { return field_.load(std::memory_order_relaxed)->offset; }

  [[gnu::cold]] bool find_in(const Class& klass) {
    for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
      // The boot loader's classes are never unloaded, so the field may be kept.
      if (holder->name.text() != holder_name_ || !holder->loader->is_boot()) continue;
      const Field* field = holder->declared_field(Name(name_), Name(descriptor_));
      if (field == nullptr || field->is_static()) return false;
      field_.store(field, std::memory_order_release);
      return true;
    }
    return false;
  }

  const char* holder_name_;
  const char* name_;
  const char* descriptor_;
  std::atomic<const Field*> field_ = nullptr;
};

}  // namespace ijen::leaves
