// The boot image's objects: a copy of what its classes can reach, laid out for the start of another VM's heap.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "object/class.h"

namespace ijen::image {

// For a safepoint that never ends. Soft references count as strong, and weak ones as they would in a collection.
class ObjectCopy {
 public:
  // It clears the forgotten fields in each instance that it reaches.
  ObjectCopy(uintptr_t address, std::vector<Field*> forgotten);

  void add_root(Ref<> object, std::string_view name);

  std::span<const StoredRef> originals() const { return originals_; }
  // Null if it was not reached.
  Ref<> copy_of(Ref<> original) const;
  // For messages: the root, and the class of each object on the way.
  std::string path_to(Ref<> original) const;

  std::vector<uint8_t> bytes() const;
  // See heap::take_image_part().
  std::span<const uint32_t> part_sizes() const { return part_sizes_; }

 private:
  struct Entry {
    Ref<> copy;
    Ref<> reached_from;
  };

  void reach(Ref<> object, Ref<> from);
  void scan(Ref<> object);

  const uintptr_t address_;
  const std::vector<Field*> forgotten_;
  std::vector<StoredRef> originals_;
  size_t scanned_ = 0;
  std::unordered_map<uint32_t, Entry> entries_;
  std::unordered_map<uint32_t, std::string> root_names_;
  std::vector<uint32_t> part_sizes_ = {0};
};

}  // namespace ijen::image
