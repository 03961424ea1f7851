// The index lists the old objects, dead ones too, so a reference to the old generation must name one of them. Young
// objects are found by following references, and are known by their headers.
#include "heap/trace/checker.h"

#include "base/fatal.h"

namespace ijen::heap {
namespace {

class Checker {
 public:
  Checker(const Reservation& memory, const HeapLayout& layout, const char* moment)
      : memory_(memory), layout_(layout), moment_(moment), seen_(memory.range.begin, memory.range.size()) {
    require(seen_.is_mapped(), "there is no memory to check the heap");
  }

  void run(const Roots& roots) {
    for (const Extent& part : layout_.old)
      for_each_old_object(part, [&](Ref<> object) { check_old_object(object, part); });
    auto check_root = [&](StoredRef& root) { check_slot(&root, nullptr); };
    roots.visit_strong(check_root);
    roots.visit_weak(check_root);
    roots.client.visit_class_references([&](StoredRef& root) {
      if (find(layout_.young, root) != nullptr) fail("a class's mirror or constants are not tenured", &root, nullptr);
      check_slot(&root, nullptr);
    });
    for (const Extent& part : layout_.old) for_each_old_object(part, [&](Ref<> object) { check_fields(object, true); });
    while (!unchecked_.empty()) {
      const Ref<> object = unchecked_.back();
      unchecked_.pop_back();
      check_fields(object, false);
    }
  }

 private:
  static const Extent* find(const std::vector<Extent>& parts, Ref<> object) {
    const auto found = std::partition_point(parts.begin(), parts.end(),
                                            [&](const Extent& part) { return part.end <= address_of(object); });
    return found != parts.end() && found->begin <= address_of(object) ? &*found : nullptr;
  }

  static bool is_object(Ref<> object, Extent part) {
    const auto word = object->get<uint32_t>(Object::kClassOffset);
    if (!metaspace::contains(word) || word % alignof(Class) != 0) return false;
    const Class& klass = object->klass();
    if (klass.has(trait::kDead) || klass.kind == ClassKind::Primitive) return false;
    if ((object->status() & status::kCollectorBit) != 0) return false;
    const size_t size = object->size();
    return size >= Object::kHeaderSize && size % object_alignment() == 0 &&
           size <= static_cast<size_t>(part.end - address_of(object));
  }

  bool is_dead(Ref<> object) const { return layout_.has_unswept_objects && memory_.is_unmarked(object); }

  void for_each_old_object(Extent part, FunctionRef<void(Ref<>)> visit) const {
    const MarkBitmap& starts = memory_.objects.starts;
    uint8_t* next = starts.next_marked(part.begin, part.end);
    while (next != part.end) {
      if (!is_dead(object_at(next))) visit(object_at(next));
      next = starts.next_marked(next + object_alignment(), part.end);
    }
  }

  void check_old_object(Ref<> object, Extent part) const {
    uint8_t* start = address_of(object);
    if (!is_object(object, part)) fatal("heap check {}: a bad header at {}", moment_, printable(start));
    uint8_t* end = start + object->size();
    if (memory_.objects.starts.next_marked(start + object_alignment(), end) != end) {
      fatal("heap check {}: another object starts within {}", moment_, printable(start));
    }
    for (size_t block = block_after(start); block < block_after(end); ++block) {
      bool is_listed = false;
      memory_.objects.for_each_in(block, ObjectIndex::kAllPlaces, [&](Ref<> listed) { is_listed |= listed == object; });
      if (!is_listed) fatal("heap check {}: the table of first objects misses {}", moment_, printable(start));
    }
  }

  void check_fields(Ref<> holder, bool is_old) {
    for_each_run_and_referent(holder, [&](StoredRef* first, size_t count) {
      for (StoredRef* slot = first; slot != first + count; ++slot) {
        check_slot(slot, holder);
        if (is_old && *slot && *barrier::card_of(slot) == barrier::kCleanCard) check_clean_slot(slot, holder);
      }
    });
  }

  void check_clean_slot(const StoredRef* slot, Ref<> holder) const {
    if (find(layout_.young, *slot) != nullptr) fail("a reference from old to young has a clean card", slot, holder);
    const Zone zone = memory_.zones[*slot];
    if (layout_.has_remembered_sets && is_group(zone) && zone != memory_.zones[holder] &&
        (memory_.remembered[block_of(slot)] & bit_of_group(zone)) == 0) {
      fail("a reference to a region that is to be evacuated is not remembered", slot, holder);
    }
  }

  void check_slot(const StoredRef* slot, Ref<> holder) {
    const Ref<> target = *slot;
    if (!target) return;
    if (const Extent* part = find(layout_.young, target)) {
      if (!is_object(target, *part)) fail("a reference names no young object", slot, holder);
      if (seen_.mark(target)) unchecked_.push_back(target);
    } else if (find(layout_.old, target) == nullptr) {
      fail("a reference leads outside the spaces in use", slot, holder);
    } else if (!memory_.objects.has(target) || is_dead(target)) {
      fail("a reference names no old object", slot, holder);
    }
  }

  [[noreturn]] void fail(const char* fault, const StoredRef* slot, Ref<> holder) const {
    if (!holder) fatal("heap check {}: {}: {} in the root {}", moment_, fault, printable(slot->get()), printable(slot));
    fatal("heap check {}: {}: {} at offset {} of the {} at {}", moment_, fault, printable(slot->get()),
          reinterpret_cast<const uint8_t*>(slot) - address_of(holder), holder->klass().java_name(),
          printable(holder.get()));
  }

  static const void* printable(const void* address) { return address; }

  const Reservation& memory_;
  const HeapLayout& layout_;
  const char* moment_;
  const MarkBitmap seen_;
  std::vector<StoredRef> unchecked_;
};

}  // namespace

void check_heap(const Reservation& memory, const HeapLayout& layout, const Roots& roots, const char* moment) {
  Checker(memory, layout, moment).run(roots);
}

}  // namespace ijen::heap
