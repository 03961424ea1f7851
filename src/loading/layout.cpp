#include "loading/layout.h"

#include "base/bits.h"

namespace ijen {
namespace {

// Fields go from the widest to the narrowest, so only the start can leave a gap; narrow fields fill that first.
class Packer {
 public:
  Packer(std::span<const FieldPlace> fields, uint32_t start) : fields_(fields), end_(start) {
    for (const FieldPlace& field : fields) ++left_[group_of(field.type)];
  }

  void place_references() { place_all(kReferences); }

  uint32_t place_the_rest() {
    if (left_[kLongs] + left_[kReferences] + left_[kInts] > 0) fill_up_to(4);
    if (left_[kLongs] > 0) {
      if (end_ % 8 != 0 && left_[kInts] == 0 && left_[kReferences] % 2 != 0) place_references();
      fill_up_to(8);
    }
    for (const Group group : {kLongs, kReferences, kInts}) place_all(group);
    if (left_[kShorts] > 0) fill_up_to(2);
    for (const Group group : {kShorts, kBytes}) place_all(group);
    return end_;
  }

 private:
  // A primitive's group is its size_shift().
  enum Group : uint8_t { kBytes, kShorts, kInts, kLongs, kReferences, kGroupCount };

  static Group group_of(BasicType type) { return is_primitive(type) ? Group(size_shift(type)) : kReferences; }
  static uint32_t size_of(Group group) { return group == kReferences ? 4 : 1U << group; }

  void place_one(Group group) {
    size_t& next = next_[group];
    while (group_of(fields_[next].type) != group) ++next;
    *fields_[next++].offset = FieldOffset{end_};
    end_ += size_of(group);
    --left_[group];
  }

  void place_all(Group group) {
    while (left_[group] > 0) place_one(group);
  }

  bool place_filler(uint32_t alignment) {
    for (const Group group : {kInts, kShorts, kBytes}) {
      const uint32_t size = size_of(group);
      if (left_[group] == 0 || size >= alignment || align_up(end_, size) % alignment == 0) continue;
      if (end_ % size != 0 && left_[kBytes] > 0) continue;
      end_ = align_up(end_, size);
      place_one(group);
      return true;
    }
    return false;
  }

  void fill_up_to(uint32_t alignment) {
    while (end_ % alignment != 0 && place_filler(alignment)) {
    }
    end_ = align_up(end_, alignment);
  }

  std::span<const FieldPlace> fields_;
  uint32_t end_;
  uint32_t left_[kGroupCount] = {};
  size_t next_[kGroupCount] = {};
};

}  // namespace

uint32_t pack_fields(std::span<const FieldPlace> fields, uint32_t start) {
  return Packer(fields, start).place_the_rest();
}

uint32_t pack_references_first(std::span<const FieldPlace> fields, uint32_t start) {
  Packer packer(fields, start);
  packer.place_references();
  return packer.place_the_rest();
}

}  // namespace ijen
