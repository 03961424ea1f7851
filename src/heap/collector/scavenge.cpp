// Cheney's algorithm, with two queues: the copies in the spare survivor space and those at the top of the old
// generation. An object that has been copied has kForwarded as its class word and its copy as its status word.
//
// Afterwards an old card is dirty if it holds a reference to a young object, and seldom otherwise.
#include "heap/collector/scavenge.h"

namespace ijen::heap {
namespace {

constexpr uint32_t kForwarded = 1;  // No class has an odd address.
constexpr int kCopyPrefetchBytes = 256;
constexpr ptrdiff_t kSlotsAhead = 8;

struct Header {
  uint32_t class_word;
  uint32_t status;
};

Header& header_of(Ref<> object) { return *object->address_at<Header>(0); }

enum class Holder : uint8_t { Young, Old };

class Scavenger final : Tracer {
 public:
  Scavenger(Generations& spaces, ReferenceProcessor& references, uint32_t threshold)
      : spaces_(spaces),
        references_(references),
        threshold_(threshold),
        first_young_(object_at(spaces.old.reserved_end()).bits()),
        first_collected_(object_at(std::min(spaces.eden.begin(), spaces.survivors().begin())).bits()),
        collected_span_(object_at(std::max(spaces.eden.top(), spaces.survivors().top())).bits() - first_collected_),
        survivors_{spaces.spare().begin(), spaces.spare().begin()},
        survivors_end_(spaces.spare().begin() + spaces.spare().capacity()),
        promoted_{spaces.old.top(), spaces.old.top()} {}

  AgeTable run(const Roots& roots) {
    roots.visit_strong([this](Ref<>& root) { visit<Holder::Young>(&root); });
    // Before any promoted object is scanned: it may share the last card, which this cleans.
    spaces_.cards.take_dirty_runs(spaces_.old.begin(), spaces_.old.top(), [this](uint8_t* from, uint8_t* to) {
      spaces_.old.for_each_run_between(from, to,
                                       [this](Ref<>* first, Ref<>* end) { visit_run<Holder::Old>(first, end); });
    });
    drain();
    references_.process(*this);
    roots.visit_weak([this](Ref<>& root) {
      if (is_collected(root)) root = copy_if_any(root);
    });
    spaces_.spare().set_top(survivors_.top);
    spaces_.old.set_top(promoted_.top);
    return ages_;
  }

 private:
  // Copies lie up to `top`; those from `scanned` on still refer to the originals.
  struct Queue {
    uint8_t* scanned;
    uint8_t* top;
  };

  bool is_collected(Ref<> object) const { return object.bits() - first_collected_ < collected_span_; }

  static Ref<> copy_if_any(Ref<> object) {
    const Header header = header_of(object);
    return header.class_word == kForwarded ? Ref<>::from_bits(header.status) : nullptr;
  }

  [[gnu::always_inline]] Ref<> evacuate(Ref<> object) {
    const Header header = header_of(object);
    if (header.class_word == kForwarded) return Ref<>::from_bits(header.status);

    const size_t size = object->size();
    const uint32_t age = (header.status & status::kAgeMask) >> status::kAgeShift;
    uint32_t new_status = header.status;
    uint8_t* place = survivors_.top;
    if (age < threshold_ && size <= static_cast<size_t>(survivors_end_ - place)) {
      survivors_.top = place + size;
      const uint32_t step = age < status::kMaxAge ? 1 : 0;
      new_status += step << status::kAgeShift;
      ages_[age + step] += size;
    } else {
      place = promoted_.top;
      promoted_.top = place + size;
      spaces_.old.record_object(place, size);
    }
    __builtin_prefetch(place + kCopyPrefetchBytes, 1);
    move_object(place, address_of(object), size);
    const Ref<> copy = object_at(place);
    header_of(copy).status = new_status;
    header_of(object) = {kForwarded, copy.bits()};
    return copy;
  }

  template <Holder kHolder>
  [[gnu::always_inline]] void visit(Ref<>* slot) {
    if (!is_collected(*slot)) return;
    const Ref<> copy = evacuate(*slot);
    *slot = copy;
    if (kHolder == Holder::Old && copy.bits() >= first_young_) spaces_.cards[block_of(slot)] = barrier::kDirtyCard;
  }

  template <Holder kHolder>
  [[gnu::always_inline]] void visit_run(Ref<>* slot, const Ref<>* end) {
    for (; slot < end; ++slot) {
      if (end - slot > kSlotsAhead && is_collected(slot[kSlotsAhead])) __builtin_prefetch(slot[kSlotsAhead].get(), 1);
      visit<kHolder>(slot);
    }
  }

  template <Holder kHolder>
  [[gnu::noinline]] void visit_referent(Ref<> reference) {
    Ref<>* slot = referent_slot(reference);
    if (is_collected(*slot) && (copy_if_any(*slot) || !references_.discover(reference))) visit<kHolder>(slot);
  }

  template <Holder kHolder>
  [[gnu::flatten]] void scan(Queue& queue) {
    uint8_t* next = queue.scanned;
    while (next < queue.top) {
      const Ref<> object = object_at(next);
      next += object->size();
      for_each_reference_run(*object, [this](Ref<>* first, size_t count) { visit_run<kHolder>(first, first + count); });
      if (is_reference_object(object)) [[unlikely]] {
        visit_referent<kHolder>(object);
      }
    }
    queue.scanned = next;
  }

  void drain() {
    do {
      scan<Holder::Young>(survivors_);
      scan<Holder::Old>(promoted_);
    } while (survivors_.scanned < survivors_.top);
  }

  bool has_reached(Ref<>* slot) override {
    const Ref<> copy = copy_if_any(*slot);
    if (copy) barrier::store(slot, copy);
    return static_cast<bool>(copy);
  }

  void trace_from(Ref<>* slot) override {
    barrier::store(slot, evacuate(*slot));
    drain();
  }

  Generations& spaces_;
  ReferenceProcessor& references_;
  const uint32_t threshold_;
  // As references' bits.
  const uint32_t first_young_;
  const uint32_t first_collected_;
  const uint32_t collected_span_;
  Queue survivors_;
  uint8_t* const survivors_end_;
  Queue promoted_;
  AgeTable ages_{};
};

}  // namespace

AgeTable scavenge(Generations& spaces, const Roots& roots, ReferenceProcessor& references, uint32_t threshold) {
  return Scavenger(spaces, references, threshold).run(roots);
}

}  // namespace ijen::heap
