// Depth first, so that an object's copy lies near those of its children. A task is a slot that refers to a collected
// zone, flagged if an old object holds it.
//
// An object that has been copied has kForwarded as its class word and its copy as its status word. One that has been
// reached and stays has the collector's bit. Either is set by one atomic operation, before anything is copied.
//
// Cards are dirtied again only when all workers are done, so the one that cleans a card races with nobody.
#include "heap/trace/evacuation.h"

#include <cassert>

#include "heap/trace/work_pool.h"

namespace ijen::heap {
namespace {

constexpr uint32_t kForwarded = 1;  // No class has an odd address.
constexpr uint64_t kStaysBit = uint64_t{status::kCollectorBit} << 32;
constexpr size_t kFirstCopyBuffer = 4 * KiB, kLargestCopyBuffer = 32 * KiB, kMostWasted = 512;
constexpr int kCopyPrefetchBytes = 256;
constexpr size_t kCardsAhead = 2, kCardSlotsAhead = 16;

uint64_t* header_of(Ref<> object) { return object->address_at<uint64_t>(0); }

// A promoted object can show on a card that another worker scans. Both then update its slots, to the same values.
Ref<> load_slot(StoredRef* slot) { return std::atomic_ref(*slot).load(std::memory_order_relaxed); }
void store_slot(StoredRef* slot, Ref<> object) { std::atomic_ref(*slot).store(object, std::memory_order_relaxed); }

// Null if the object has not been reached.
Ref<> new_place_of(Ref<> object, uint64_t header) {
  if (static_cast<uint32_t>(header) == kForwarded) return Ref<>::from_bits(header >> 32);
  return (header & kStaysBit) != 0 ? object : nullptr;
}
Ref<> new_place_of(Ref<> object) { return new_place_of(object, __atomic_load_n(header_of(object), __ATOMIC_RELAXED)); }

struct EvacuationContext {
  Reservation& memory;
  CopySpaces& spaces;
  ReferenceProcessor& references;
  const EvacuationOrder& order;
  WorkPool pool;
};

class alignas(64) Copier {
 public:
  Copier(EvacuationContext& context, int number)
      : context_(context),
        number_(number),
        zones_(context.memory.zones.view()),
        threshold_(context.order.tenuring_threshold),
        promoted_(context.memory.objects) {}

  void join() { is_shared_ = context_.pool.is_shared(); }

  void visit_root(StoredRef& root) {
    const Zone zone = zones_[root];
    if (is_collected(zone)) root = evacuate(root, zone);
    if (--batch_left_ < 0) end_batch();
  }

  void scan_cards(Extent part) {
    const Reservation& memory = context_.memory;
    if (const uint32_t groups = context_.order.merged_groups) {
      for (size_t card = block_of(part.begin), last = block_after(part.end); card < last; ++card) {
        if ((memory.remembered.load(card) & groups) != 0) memory.cards[card] = barrier::kDirtyCard;
      }
    }
    cards_.clear();
    memory.cards.for_each_dirty(part, [&](size_t card) {
      memory.cards[card] = barrier::kCleanCard;
      cards_.push_back(static_cast<uint32_t>(card));
    });
    result.cards += cards_.size();
    batch_left_ -= 4;
    for (size_t i = 0; i < cards_.size(); ++i) {
      if (i + kCardsAhead < cards_.size()) prefetch_card(cards_[i + kCardsAhead]);
      scan_card(cards_[i]);
      batch_left_ -= 8;
      // Not at once, so that the objects have been fetched.
      if (stack_.size() >= kCardSlotsAhead || batch_left_ < 0) drain();
    }
  }

  [[gnu::flatten]] void drain() {
    while (!stack_.empty()) {
      const Task task = stack_.back();
      stack_.pop_back();
      auto* slot = task.address<StoredRef>();
      if (task.count() != 0) [[unlikely]] {
        scan_run(slot, task.count(), task.flag());
      } else {
        update(slot, task.flag());
      }
      if (--batch_left_ < 0) [[unlikely]]
        end_batch();
    }
    if (batch_left_ < 0) end_batch();
  }

  void drain_and_steal() {
    do {
      drain();
    } while (context_.pool.refill(number_, stack_));
  }

  // When no worker is at work any more.
  void finish() {
    for (const Destination destination : {Destination::Survivors, Destination::Old}) {
      give_back(destination);
      end_run(destination);
    }
    promoted_.flush();
    result.young_bytes = copied_[kFromEden] + copied_[kFromSurvivors];
    result.aged_bytes = copied_[kFromSurvivors];
    result.old_bytes = copied_[kFromOld];
    for (const uint32_t card : young_cards_) context_.memory.cards[card] = barrier::kDirtyCard;
    for (const std::vector<StoredRef>* list : {&result.large, &result.failed}) {
      for (const Ref<> object : *list) *header_of(object) &= ~kStaysBit;
    }
  }

  EvacuationResult result;

 private:
  static constexpr int kFromEden = 0, kFromSurvivors = 1, kFromOld = 2;

  struct Buffer {
    uint8_t* top = nullptr;
    uint8_t* end = nullptr;
    uint8_t* run_begin = nullptr;  // Objects fill it from here to the top.
    size_t next_size = kFirstCopyBuffer;
    size_t refused_size = SIZE_MAX;
  };

  [[gnu::noinline]] void end_batch() {
    batch_left_ = WorkPool::kBatch;
    context_.pool.share(number_, stack_);
    is_shared_ = context_.pool.is_shared();
  }

  void prefetch_card(size_t card) const {
    context_.memory.objects.prefetch(card);
    for (size_t line = 0; line < kBlockSize; line += 64) __builtin_prefetch(start_of_block(card) + line);
  }

  [[gnu::flatten]] void scan_card(size_t card) {
    if (const CardTable* taken = context_.order.taken_cards) (*taken)[card] = barrier::kDirtyCard;
    context_.memory.objects.for_each_slot_in(
        card, [](Ref<> /*object*/) { return true; }, [this](StoredRef* slot) { consider(slot, true); },
        [this](Ref<> reference) { consider(referent_slot(reference), true); });
  }

  void consider(StoredRef* slot, bool is_held_by_old) {
    const Ref<> object = load_slot(slot);
    const Zone zone = zones_[object];
    if (is_collected(zone)) {
      __builtin_prefetch(object.get(), 1);
      stack_.emplace_back(slot, is_held_by_old);
    } else if (is_held_by_old && zone != Zone::Old) {
      remember(slot, zone);
    }
  }

  // Another worker may have updated the slot already.
  void update(StoredRef* slot, bool is_held_by_old) {
    Ref<> object = load_slot(slot);
    if (const Zone zone = zones_[object]; is_collected(zone)) [[likely]] {
      object = evacuate(object, zone);
      store_slot(slot, object);
    }
    if (is_held_by_old && zones_[object] != Zone::Old) remember(slot, zones_[object]);
  }

  void remember(const StoredRef* slot, Zone zone) {
    const auto card = static_cast<uint32_t>(block_of(slot));
    if (zone >= Zone::Survivors) {
      if (young_cards_.empty() || young_cards_.back() != card) young_cards_.push_back(card);
    } else {
      const uint32_t bit = bit_of_group(zone);
      const SideTable<uint32_t>& groups = context_.memory.remembered;
      if ((groups.load(card) & bit) == 0) __atomic_fetch_or(&groups[card], bit, __ATOMIC_RELAXED);
    }
  }

  void scan_run(StoredRef* first, size_t count, bool is_old) {
    if (count > kLongestSlice) [[unlikely]]
      count = push_slices(stack_, first, count, is_old);
    // Backwards, so that they come off the stack in their order.
    while (count != 0) consider(first + --count, is_old);
  }

  void scan(Ref<> object, bool is_old) {
    for_each_reference_run(*object, [&](StoredRef* first, size_t count) { scan_run(first, count, is_old); });
    if (is_reference_object(object)) [[unlikely]]
      scan_referent(object, is_old);
  }

  [[gnu::noinline]] void scan_referent(Ref<> reference, bool is_old) {
    const Ref<> referent = load_slot(referent_slot(reference));
    const bool is_unreached = is_collected(zones_[referent]) && !new_place_of(referent);
    if (!is_unreached || !context_.references.discover(reference)) consider(referent_slot(reference), is_old);
  }

  bool replace_header(Ref<> object, uint64_t& header, uint64_t replacement) const {
    if (is_shared_) {
      return __atomic_compare_exchange_n(header_of(object), &header, replacement, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED);
    }
    *header_of(object) = replacement;
    return true;
  }

  Ref<> evacuate(Ref<> object, Zone zone) {
    uint64_t header = __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    if (const Ref<> place = new_place_of(object, header)) return place;
    if (zone < Zone::CollectedOld) [[unlikely]]
      return keep(object, header, result.large, zone == Zone::LargeTurningOld);

    const size_t size = object->size_as(*Meta<Class>::from_bits(static_cast<uint32_t>(header)));
    const uint32_t age = (header >> 32 & status::kAgeMask) >> status::kAgeShift;
    uint8_t* place =
        zone == Zone::CollectedYoung && age < threshold_ ? allocate(Destination::Survivors, size) : nullptr;
    const bool is_promoted = place == nullptr;
    if (is_promoted && (place = allocate(Destination::Old, size)) == nullptr) [[unlikely]] {
      return keep(object, header, result.failed, true);
    }
    const Ref<> copy = object_at(place);
    assert(!is_collected(zones_[copy]) && size % kObjectAlignment == 0);
    if (!replace_header(object, header, uint64_t{copy.bits()} << 32 | kForwarded)) [[unlikely]] {
      take_back(is_promoted ? Destination::Old : Destination::Survivors, {place, place + size});
      return new_place_of(object, header);
    }

    __builtin_prefetch(place + kCopyPrefetchBytes, 1);
    copy_object(place + Object::kHeaderSize, address_of(object) + Object::kHeaderSize, size - Object::kHeaderSize);
    if (!is_promoted) {
      const uint32_t step = age < status::kMaxAge ? 1 : 0;
      header += uint64_t{step} << (32 + status::kAgeShift);
      result.ages[age + step] += size;
    }
    *header_of(copy) = header;
    if (is_promoted) promoted_.add(place, size);
    copied_[zone == Zone::CollectedOld ? kFromOld : age != 0 ? kFromSurvivors : kFromEden] += size;
    scan(copy, is_promoted);
    return copy;
  }

  [[gnu::noinline]] Ref<> keep(Ref<> object, uint64_t header, std::vector<StoredRef>& list, bool is_old) {
    if (!replace_header(object, header, header | kStaysBit)) return new_place_of(object, header);
    list.push_back(object);
    scan(object, is_old);
    return object;
  }

  Buffer& buffer_for(Destination destination) { return buffers_[static_cast<int>(destination)]; }

  uint8_t* allocate(Destination destination, size_t size) {
    Buffer& buffer = buffer_for(destination);
    if (size <= static_cast<size_t>(buffer.end - buffer.top)) [[likely]]
      return std::exchange(buffer.top, buffer.top + size);
    return size < buffer.refused_size ? allocate_slowly(destination, size) : nullptr;
  }

  [[gnu::noinline]] uint8_t* allocate_slowly(Destination destination, size_t size) {
    const EvacuationOrder& order = context_.order;
    const bool may_fail = order.fails_copies || (order.fails_promotions && destination == Destination::Old);
    if (may_fail && claims_++ % 8 < 4) return nullptr;

    Buffer& buffer = buffer_for(destination);
    give_back(destination);
    const bool is_apart = static_cast<size_t>(buffer.end - buffer.top) > kMostWasted;
    const size_t wanted = is_apart || may_fail ? size : std::max(size, buffer.next_size);
    const Extent claimed = context_.spaces.claim_for_copies(destination, size, wanted);
    if (claimed.is_empty()) {
      buffer.refused_size = size;
    } else if (is_apart) {
      if (destination == Destination::Survivors) result.survivors.push_back(claimed);
    } else {
      end_run(destination);
      buffer = {claimed.begin + size, claimed.end, claimed.begin, std::min(2 * buffer.next_size, kLargestCopyBuffer),
                buffer.refused_size};
    }
    return claimed.begin;
  }

  void give_back(Destination destination) {
    Buffer& buffer = buffer_for(destination);
    if (buffer.top != buffer.end && context_.spaces.give_back(destination, {buffer.top, buffer.end}))
      buffer.end = buffer.top;
  }

  void end_run(Destination destination) {
    const Buffer& buffer = buffer_for(destination);
    if (destination == Destination::Survivors && buffer.run_begin != buffer.top)
      result.survivors.push_back({buffer.run_begin, buffer.top});
  }

  // The newest allocation.
  [[gnu::noinline]] void take_back(Destination destination, Extent unused) {
    Buffer& buffer = buffer_for(destination);
    if (unused.end == buffer.top && unused.begin >= buffer.run_begin) {
      buffer.top = unused.begin;
      return;
    }
    if (destination == Destination::Survivors) result.survivors.pop_back();
    context_.spaces.give_back(destination, unused);
  }

  EvacuationContext& context_;
  const int number_;
  const ChunkTable<Zone>::View zones_;
  const uint32_t threshold_;
  bool is_shared_ = false;
  int batch_left_ = WorkPool::kBatch;
  uint32_t claims_ = 0;
  size_t copied_[3] = {};  // Bytes.
  TaskStack stack_;
  Buffer buffers_[2];
  ObjectIndex::Batch promoted_;
  std::vector<uint32_t> cards_;
  std::vector<uint32_t> young_cards_;
};

class Evacuation final : Tracer {
 public:
  Evacuation(EvacuationContext& context, const Roots& roots)
      : context_(context), roots_(roots), copiers_(context.order.workers) {}

  EvacuationResult run() {
    const EvacuationOrder& order = context_.order;
    std::atomic<size_t> next_part = 0;
    const size_t root_parts = roots_.part_count();
    in_parallel([&](Copier& copier) {
      for (size_t part = 0; (part = next_part++) < root_parts + order.old_parts.size(); copier.drain()) {
        if (part >= root_parts) {
          copier.scan_cards(order.old_parts[part - root_parts]);
          continue;
        }
        auto visit = [&](StoredRef& root) { copier.visit_root(root); };
        roots_.visit_part(part, visit);
        // Classes die only by a marking.
        if (part == 0 && order.moves_old_objects) roots_.client.visit_class_references(visit);
      }
    });
    context_.references.process(*this);
    assert(context_.pool.is_empty());
    update_weak_roots();

    EvacuationResult total;
    for (const std::unique_ptr<Copier>& copier : copiers_) {
      if (copier == nullptr) continue;
      copier->finish();
      add(total, copier->result);
    }
    return total;
  }

 private:
  void in_parallel(FunctionRef<void(Copier&)> start) {
    context_.pool.run(context_.order.workers, [&](int number) {
      if (copiers_[number] == nullptr) copiers_[number] = std::make_unique<Copier>(context_, number);
      copiers_[number]->join();
      start(*copiers_[number]);
      copiers_[number]->drain_and_steal();
    });
  }

  void update_weak_roots() const {
    const ChunkTable<Zone>::View zones = context_.memory.zones.view();
    auto update = [&](StoredRef& root) {
      if (is_collected(zones[root])) root = new_place_of(root);
    };
    if (context_.order.moves_old_objects) return roots_.visit_weak(update);
    weak_roots().visit(update);
    roots_.client.visit_young_weak_tables(update, [&](Ref<> object) { return zones[object] >= Zone::Survivors; });
  }

  static void add(EvacuationResult& total, const EvacuationResult& part) {
    for (size_t age = 0; age < total.ages.size(); ++age) total.ages[age] += part.ages[age];
    total.young_bytes += part.young_bytes;
    total.old_bytes += part.old_bytes;
    total.aged_bytes += part.aged_bytes;
    total.cards += part.cards;
    ++total.workers;
    total.survivors.insert(total.survivors.end(), part.survivors.begin(), part.survivors.end());
    total.large.insert(total.large.end(), part.large.begin(), part.large.end());
    total.failed.insert(total.failed.end(), part.failed.begin(), part.failed.end());
  }

  bool has_reached(StoredRef* slot) override {
    if (!is_collected(context_.memory.zones[*slot])) return true;
    const Ref<> place = new_place_of(*slot);
    if (place) barrier::store(slot, place);
    return static_cast<bool>(place);
  }

  void trace_from(std::span<StoredRef* const> slots) override {
    in_parallel([&](Copier& copier) {
      if (&copier != copiers_[0].get()) return;
      for (StoredRef* slot : slots) {
        copier.visit_root(*slot);
        barrier::wrote_range(slot, sizeof *slot);
      }
    });
  }

  EvacuationContext& context_;
  const Roots& roots_;
  std::vector<std::unique_ptr<Copier>> copiers_;
};

}  // namespace

EvacuationResult evacuate(Reservation& memory, CopySpaces& spaces, Gang& gang, const Roots& roots,
                          ReferenceProcessor& references, const EvacuationOrder& order) {
  EvacuationContext context{memory, spaces, references, order, WorkPool(gang, order.workers)};
  return Evacuation(context, roots).run();
}

}  // namespace ijen::heap
