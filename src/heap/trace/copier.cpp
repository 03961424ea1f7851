#include "heap/trace/copier.h"

#include <atomic>
#include <cassert>

namespace ijen::heap {
namespace {

// A promoted object can show on a card that another worker scans. Both then update its slots, to the same values.
Ref<> load_slot(StoredRef* slot) { return std::atomic_ref(*slot).load(std::memory_order_relaxed); }
void store_slot(StoredRef* slot, Ref<> object) { std::atomic_ref(*slot).store(object, std::memory_order_relaxed); }

void prefetch_for_writing(const void* address) { __builtin_prefetch(address, 1); }

}  // namespace

Copier::Copier(EvacuationContext& context, int number)
    : context_(context),
      number_(number),
      zones_(context.memory.zones.view()),
      tenuring_threshold_(context.order.tenuring_threshold),
      is_concurrent_(context.order.is_concurrent),
      dirty_cards_(is_concurrent_ ? *context.memory.earlier_cards : context.memory.cards),
      is_shared_(is_concurrent_),
      survivors_(context.spaces, Destination::Survivors, &result_.survivors, context.order.fails_copies),
      old_(context.spaces, Destination::Old, context.order.lists_promoted ? &result_.promoted : nullptr,
           context.order.fails_copies || context.order.fails_promotions),
      promoted_(context.memory.objects) {}

void Copier::visit_root(StoredRef& root) {
  const Zone zone = zones_[root];
  if (is_collected(zone)) root = evacuate(root, zone);
  count_work(1);
  if (is_batch_over()) end_batch();
}

Ref<> Copier::copy_of(Ref<> object) {
  const Zone zone = zones_[object];
  return is_collected(zone) ? evacuate(object, zone) : object;
}

void Copier::pass_work_to(TaskStack& tasks) {
  tasks.insert(tasks.end(), stack_.begin(), stack_.end());
  stack_.clear();
}

void Copier::scan_cards(Extent part) {
  constexpr size_t kSlotsAhead = 16;
  constexpr int kWorkOfPart = 4, kWorkOfCard = 8;
  take_dirty_cards(part);
  count_work(kWorkOfPart);
  context_.memory.objects.go_through(cards_, [&](size_t card) {
    scan_card(card);
    count_work(kWorkOfCard);
    // A few slots are left waiting, so that the processor has time to fetch their objects.
    if (stack_.size() >= kSlotsAhead || is_batch_over()) drain();
  });
}

void Copier::take_dirty_cards(Extent part) {
  const Reservation& memory = context_.memory;
  size_t remembered_count = 0;
  // A card that refers to a group that is being evacuated is as good as dirty.
  if (const uint32_t groups = context_.order.merged_groups) {
    const size_t last = block_after(part.end);
    for (size_t card = block_of(part.begin); card < last; ++card) {
      if ((memory.remembered.load(card) & groups) == 0 || dirty_cards_[card] != barrier::kCleanCard) continue;
      dirty_cards_[card] = barrier::kDirtyCard;
      ++remembered_count;
    }
  }
  cards_.clear();
  dirty_cards_.for_each_dirty(part, [&](size_t card) {
    dirty_cards_[card] = barrier::kCleanCard;
    cards_.push_back(static_cast<uint32_t>(card));
  });
  result_.cards += cards_.size();
  const size_t dirty = cards_.size() - remembered_count;
  result_.dirty_cards += dirty;
  // The denser they lie, the more of them the program is likely to dirty again.
  if (dirty != 0) result_.recurring_cards += dirty * dirty / (block_after(part.end) - block_of(part.begin));
}

void Copier::scan_card(size_t card) {
  if (const CardTable* taken = context_.order.taken_cards) (*taken)[card] = barrier::kDirtyCard;
  // Beside the program, an object may be half made. One that is dead and not swept yet may have lost its class.
  auto is_whole = [this](Ref<> object) {
    if (context_.order.skips_unmarked && context_.memory.is_unmarked(object)) return false;
    return !is_concurrent_ || has_class(object);
  };
  auto visit_slot = [this](StoredRef* slot) { scan_slot(slot, /*is_held_by_old=*/true); };
  // An old Reference keeps a young referent alive. Only a marking clears it.
  auto visit_reference = [&](Ref<> reference) { visit_slot(referent_slot(reference)); };
  context_.memory.objects.for_each_slot_in(card, context_.memory.places_leading_out_of(card), is_whole, visit_slot,
                                           visit_reference);
}

void Copier::drain() {
  while (!stack_.empty()) {
    const Task task = stack_.back();
    stack_.pop_back();
    if (task.is_slice()) [[unlikely]] {
      scan_run(task.address<StoredRef>(), task.count(), task.is_held_by_old());
    } else {
      update(task.address<StoredRef>(), task.is_held_by_old());
    }
    count_work(1);
    if (is_batch_over()) [[unlikely]]
      end_batch();
  }
  if (is_batch_over()) end_batch();
}

void Copier::drain_and_steal() {
  do {
    drain();
  } while (context_.pool.refill(number_, stack_));
}

void Copier::end_batch() {
  batch_left_ = WorkPool::kBatch;
  context_.pool.share(number_, stack_);
  join();
}

void Copier::scan(const Object& object, bool is_old) {
  for_each_reference_run(object, [&](StoredRef* first, size_t count) { scan_run(first, count, is_old); });
  if (is_reference_object(object)) [[unlikely]]
    scan_referent(Ref<>(&object), is_old);
}

void Copier::scan_run(StoredRef* first, size_t count, bool is_old) {
  if (count > kLongestSlice) [[unlikely]]
    count = push_slices(stack_, first, count, is_old);
  // Backwards, so that they come off the stack in their order.
  for (size_t i = count; i > 0; --i) scan_slot(&first[i - 1], is_old);
}

void Copier::scan_referent(Ref<> reference, bool is_old) {
  const Ref<> referent = load_slot(referent_slot(reference));
  const bool is_unreached = is_collected(zones_[referent]) && !new_place_of(referent);
  const bool is_left_for_later = is_unreached && !is_concurrent_ && context_.references->discover(reference, number_);
  if (!is_left_for_later) scan_slot(referent_slot(reference), is_old);
}

void Copier::scan_slot(StoredRef* slot, bool is_held_by_old) {
  const Ref<> object = load_slot(slot);
  const Zone zone = zones_[object];
  if (is_collected(zone)) {
    prefetch_for_writing(object.get());
    stack_.push_back(Task::single(slot, is_held_by_old));
  } else if (is_held_by_old && zone != Zone::Old) {
    remember(slot, zone);
  }
}

void Copier::update(StoredRef* slot, bool is_held_by_old) {
  Ref<> object = load_slot(slot);
  // Another worker may have updated the slot already.
  if (const Zone zone = zones_[object]; is_collected(zone)) [[likely]] {
    const Ref<> original = std::exchange(object, evacuate(object, zone));
    if (is_concurrent_) {
      barrier::replace_raw(slot, original, object);
    } else {
      store_slot(slot, object);
    }
  }
  if (is_held_by_old && zones_[object] != Zone::Old) remember(slot, zones_[object]);
}

void Copier::remember(const StoredRef* slot, Zone zone) {
  const auto card = static_cast<uint32_t>(block_of(slot));
  if (is_group(zone)) {
    const uint32_t bit = bit_of_group(zone);
    const SideTable<uint32_t>& groups = context_.memory.remembered;
    if ((groups.load(card) & bit) == 0) __atomic_fetch_or(&groups[card], bit, __ATOMIC_RELAXED);
  } else if (young_cards_.empty() || young_cards_.back() != card) {
    young_cards_.push_back(card);
  }
}

Ref<> Copier::evacuate(Ref<> object, Zone zone) {
  constexpr int kBytesAhead = 256;
  if (is_large(zone)) [[unlikely]]
    return keep_large(object, zone);
  const Object& original = *object;
  HeaderWord header = HeaderWord::of(original);
  if (const Ref<> new_place = header.new_place_of(object)) return new_place;

  // Find room: among the survivors if it is young enough and they have some, and otherwise in the old generation.
  const size_t size = original.size_as(header.klass());
  const uint32_t age = header.age();
  uint8_t* place = zone == Zone::CollectedYoung && age < tenuring_threshold_ ? survivors_.allocate(size) : nullptr;
  const bool is_promoted = place == nullptr;
  if (is_promoted) place = old_.allocate(size);
  if (place == nullptr) [[unlikely]]
    return keep_for_lack_of_room(object, header);

  const Ref<> copy = object_at(place);
  assert(!is_collected(zones_[copy]) && size % object_alignment() == 0);
  const HeaderWord new_header = is_promoted ? header : header.older();
  auto fill_copy = [&] {
    prefetch_for_writing(place + kBytesAhead);
    copy_object(place + Object::kHeaderSize, original.address_at<uint8_t>(Object::kHeaderSize),
                size - Object::kHeaderSize);
    new_header.write_to(*reinterpret_cast<Object*>(place));
  };
  // In a pause, others may use the copy's address at once, but none reads what is there.
  if (is_concurrent_) fill_copy();
  if (!claim(original, header, HeaderWord::forwarding_to(copy))) [[unlikely]] {
    Plab& plab = is_promoted ? old_ : survivors_;
    plab.take_back({place, place + size});
    return header.new_place_of(object);
  }
  if (!is_concurrent_) fill_copy();

  if (is_promoted) {
    promoted_.add(place, size);
  } else {
    result_.ages[new_header.age()] += size;
  }
  count_copy(zone, age, size);
  scan(*reinterpret_cast<Object*>(place), is_promoted);
  return copy;
}

// It is alone in its chunk, so a change of zone says that it has been reached.
Ref<> Copier::keep_large(Ref<> object, Zone zone) {
  const bool is_old = zone == Zone::LargeTurningOld;
  if (!context_.memory.zones.replace(object, zone, is_old ? Zone::Old : Zone::Survivors)) return object;
  result_.large.push_back(object);
  scan(*object, is_old);
  return object;
}

Ref<> Copier::keep_for_lack_of_room(Ref<> object, HeaderWord header) {
  if (!claim(*object, header, header.staying())) return header.new_place_of(object);
  result_.failed.push_back(object);
  scan(*object, /*is_old=*/true);
  return object;
}

bool Copier::claim(const Object& object, HeaderWord& header, HeaderWord replacement) const {
  if (is_shared_) return header.try_to_replace(object, replacement);
  replacement.write_to(object);
  return true;
}

void Copier::count_copy(Zone from, uint32_t age, size_t size) {
  if (from == Zone::CollectedOld) {
    result_.old_bytes += size;
    return;
  }
  result_.young_bytes += size;
  result_.aged_bytes += age != 0 ? size : 0;
}

const EvacuationResult& Copier::finish() {
  survivors_.retire();
  old_.retire();
  promoted_.flush();
  for (const uint32_t card : young_cards_) context_.memory.cards[card] = barrier::kDirtyCard;
  for (const Ref<> object : result_.failed) HeaderWord::of(*object).no_longer_staying().write_to(*object);
  return result_;
}

}  // namespace ijen::heap
