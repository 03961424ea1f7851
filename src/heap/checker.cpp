// The old generation and the survivors are parsed, so a reference into them must name the start of an object. Eden
// cannot be parsed: its objects are found by following references, and are known by their headers.
#include "heap/checker.h"

#include <vector>

#include "base/fatal.h"

namespace ijen::heap {
namespace {

class Checker {
 public:
  Checker(Generations& spaces, const char* moment) : spaces_(spaces), moment_(moment) {}

  void run(const Roots& roots) {
    parse(spaces_.old, [&](Ref<> object) {
      spaces_.marks.mark(object);
      check_first_objects(object);
    });
    parse(spaces_.survivors(), [&](Ref<> object) { spaces_.marks.mark(object); });

    auto check_root = [&](Ref<>& root) { check_slot(&root, nullptr); };
    roots.visit_strong(check_root);
    roots.visit_weak(check_root);
    roots.client.visit_class_references([&](Ref<>& root) {
      if (spaces_.is_young(root.get())) fail("a class's mirror or constants are not tenured", &root, nullptr);
      check_slot(&root, nullptr);
    });
    parse(spaces_.old, [&](Ref<> object) { check_fields(object); });
    parse(spaces_.survivors(), [&](Ref<> object) { check_fields(object); });
    while (!unchecked_.empty()) {
      const Ref<> object = unchecked_.back();
      unchecked_.pop_back();
      check_fields(object);
    }
    spaces_.for_each_space([&](const BumpSpace& space) { spaces_.marks.discard(space.begin(), space.top()); });
  }

 private:
  static bool is_object(Ref<> object, const BumpSpace& space) {
    const auto word = object->get<uint32_t>(Object::kClassOffset);
    if (word < metaspace::kLowest || word >= metaspace::kHighest || word % alignof(Class) != 0) return false;
    const Class& klass = object->klass();
    if (klass.has(trait::kDead) || klass.kind >= ClassKind::Primitive) return false;
    const size_t size = object->size();
    return size >= Object::kHeaderSize && size % kObjectAlignment == 0 &&
           size <= static_cast<size_t>(space.top() - address_of(object));
  }

  void parse(const BumpSpace& space, FunctionRef<void(Ref<>)> visit) const {
    for (uint8_t* next = space.begin(); next < space.top(); next += object_at(next)->size()) {
      if (!is_object(object_at(next), space)) fatal("heap check {}: a bad header at {}", moment_, printable(next));
      visit(object_at(next));
    }
  }

  void check_first_objects(Ref<> object) const {
    const uint8_t* start = address_of(object);
    for (size_t block = block_after(start), last = block_after(start + object->size()); block < last; ++block) {
      if (spaces_.old.first_object(block) != object) {
        fatal("heap check {}: the table of first objects misses {}", moment_, printable(start));
      }
    }
  }

  void check_fields(Ref<> holder) {
    for_each_run_and_referent(holder, [&](Ref<>* first, size_t count) {
      for (Ref<>* slot = first; slot != first + count; ++slot) {
        check_slot(slot, holder);
        if (!spaces_.is_young(slot) && spaces_.is_young(slot->get()) &&
            *barrier::card_of(slot) == barrier::kCleanCard) {
          fail("a reference from old to young has a clean card", slot, holder);
        }
      }
    });
  }

  void check_slot(const Ref<>* slot, Ref<> holder) {
    const Ref<> target = *slot;
    if (!target) return;
    if (spaces_.eden.holds(target.get())) {
      if (!is_object(target, spaces_.eden)) fail("a reference names no object in eden", slot, holder);
      if (spaces_.marks.mark(target)) unchecked_.push_back(target);
    } else if (!spaces_.old.holds(target.get()) && !spaces_.survivors().holds(target.get())) {
      fail("a reference leads outside the spaces in use", slot, holder);
    } else if (!spaces_.marks.is_marked(target)) {
      fail("a reference leads into the middle of an object", slot, holder);
    }
  }

  [[noreturn]] void fail(const char* fault, const Ref<>* slot, Ref<> holder) const {
    if (!holder) fatal("heap check {}: {}: {} in the root {}", moment_, fault, printable(slot->get()), printable(slot));
    fatal("heap check {}: {}: {} at offset {} of the {} at {}", moment_, fault, printable(slot->get()),
          reinterpret_cast<const uint8_t*>(slot) - address_of(holder), holder->klass().java_name(),
          printable(holder.get()));
  }

  static const void* printable(const void* address) { return address; }

  Generations& spaces_;
  const char* moment_;
  std::vector<Ref<>> unchecked_;
};

}  // namespace

void check_heap(Generations& spaces, const Roots& roots, const char* moment) { Checker(spaces, moment).run(roots); }

}  // namespace ijen::heap
