#include "heap/trace/copier.h"

#include <atomic>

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
      survivors_(context.spaces, Destination::Survivors, &result_.survivors, context.order.fails_copies),
      old_(context.spaces, Destination::Old, nullptr, context.order.fails_copies || context.order.fails_promotions),
      promoted_(context.memory.objects) {}

void Copier::visit_root(StoredRef& root) {
  const Zone zone = zones_[root];
  if (is_collected(zone)) root = evacuate(root, zone);
  count_work(1);
  if (is_batch_over()) end_batch();
}

void Copier::scan_cards(Extent part) {
  constexpr size_t kCardsAhead = 2, kSlotsAhead = 16;
  constexpr int kWorkOfPart = 4, kWorkOfCard = 8;
  take_dirty_cards(part);
  count_work(kWorkOfPart);
  for (size_t i = 0; i < cards_.size(); ++i) {
    if (i + kCardsAhead < cards_.size()) prefetch_card(cards_[i + kCardsAhead]);
    scan_card(cards_[i]);
    count_work(kWorkOfCard);
    // A few slots are left waiting, so that the processor has time to fetch their objects.
    if (stack_.size() >= kSlotsAhead || is_batch_over()) drain();
  }
}

void Copier::take_dirty_cards(Extent part) {
  const Reservation& memory = context_.memory;
  // A card that refers to a group that is being evacuated is as good as dirty.
  if (const uint32_t groups = context_.order.merged_groups) {
    const size_t last = block_after(part.end);
    for (size_t card = block_of(part.begin); card < last; ++card) {
      if ((memory.remembered.load(card) & groups) != 0) memory.cards[card] = barrier::kDirtyCard;
    }
  }
  cards_.clear();
  memory.cards.for_each_dirty(part, [&](size_t card) {
    memory.cards[card] = barrier::kCleanCard;
    cards_.push_back(static_cast<uint32_t>(card));
  });
  result_.cards += cards_.size();
}

void Copier::prefetch_card(size_t card) const {
  constexpr size_t kCacheLine = 64;
  context_.memory.objects.prefetch(card);
  for (size_t offset = 0; offset < kBlockSize; offset += kCacheLine) __builtin_prefetch(start_of_block(card) + offset);
}

void Copier::scan_card(size_t card) {
  if (const CardTable* taken = context_.order.taken_cards) (*taken)[card] = barrier::kDirtyCard;
  auto any_object = [](Ref<> /*object*/) { return true; };
  auto visit_slot = [this](StoredRef* slot) { scan_slot(slot, /*is_held_by_old=*/true); };
  // An old Reference keeps a young referent alive. Only a marking clears it.
  auto visit_reference = [&](Ref<> reference) { visit_slot(referent_slot(reference)); };
  context_.memory.objects.for_each_slot_in(card, any_object, visit_slot, visit_reference);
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
  is_shared_ = context_.pool.is_shared();
}

void Copier::scan(Ref<> object, bool is_old) {
  for_each_reference_run(*object, [&](StoredRef* first, size_t count) { scan_run(first, count, is_old); });
  if (is_reference_object(object)) [[unlikely]]
    scan_referent(object, is_old);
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
  const bool is_left_for_later = is_unreached && context_.references.discover(reference);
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
    object = evacuate(object, zone);
    store_slot(slot, object);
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
  HeaderWord header = HeaderWord::of(object);
  if (const Ref<> new_place = header.new_place_of(object)) return new_place;
  if (is_large(zone)) [[unlikely]]
    return keep_in_place(object, header, result_.large, zone == Zone::LargeTurningOld);

  // Find room: among the survivors if it is young enough and they have some, and otherwise in the old generation.
  const size_t size = object->size_as(header.klass());
  const uint32_t age = header.age();
  uint8_t* place = zone == Zone::CollectedYoung && age < tenuring_threshold_ ? survivors_.allocate(size) : nullptr;
  const bool is_promoted = place == nullptr;
  if (is_promoted) place = old_.allocate(size);
  if (place == nullptr) [[unlikely]]
    return keep_in_place(object, header, result_.failed, /*is_old=*/true);

  // Others may use the copy's address at once, but none reads what is there.
  const Ref<> copy = object_at(place);
  assert(!is_collected(zones_[copy]) && size % kObjectAlignment == 0);
  if (!claim(object, header, HeaderWord::forwarding_to(copy))) [[unlikely]] {
    Plab& plab = is_promoted ? old_ : survivors_;
    plab.take_back({place, place + size});
    return header.new_place_of(object);
  }

  prefetch_for_writing(place + kBytesAhead);
  copy_object(place + Object::kHeaderSize, address_of(object) + Object::kHeaderSize, size - Object::kHeaderSize);
  if (is_promoted) {
    header.write_to(copy);
    promoted_.add(place, size);
  } else {
    header.older().write_to(copy);
    result_.ages[header.older().age()] += size;
  }
  count_copy(zone, age, size);
  scan(copy, is_promoted);
  return copy;
}

Ref<> Copier::keep_in_place(Ref<> object, HeaderWord header, std::vector<StoredRef>& list, bool is_old) {
  if (!claim(object, header, header.staying())) return header.new_place_of(object);
  list.push_back(object);
  scan(object, is_old);
  return object;
}

bool Copier::claim(Ref<> object, HeaderWord& header, HeaderWord replacement) const {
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
  for (const std::vector<StoredRef>* stayed : {&result_.large, &result_.failed}) {
    for (const Ref<> object : *stayed) HeaderWord::of(object).no_longer_staying().write_to(object);
  }
  return result_;
}

}  // namespace ijen::heap
