#include "heap/concurrent/concurrent_spaces.h"

#include <algorithm>

#include "base/spare_memory.h"

namespace ijen::heap {
namespace {

// A thread may take milliseconds to wake and get a processor, and a program allocates this in a few tens of those.
constexpr size_t kLeastHeadroom = 64 * MiB;
constexpr size_t kHeadroomInEdens = 2;
// One of survivors and one of old objects.
constexpr size_t kRegionsBeingFilled = 2;

}  // namespace

ConcurrentSpaces::ConcurrentSpaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits)
    : G1Spaces(std::move(memory), limits) {
  if (!memory_->add_earlier_cards()) exit_for_lack_of_memory("the second card table");
  const ChunkTable<Zone>::View zones = memory_->zones.view();
  static_assert(zone_bit::kCollected == 0x80, "generated code tests the sign");
  barrier::zones = {zones.entries, uint64_t{1} << (32 - zones.shift)};
  barrier::uses_load_barrier = true;
}

// Objects that start old take from the same allowance as young ones.
Claim ConcurrentSpaces::claim(size_t size, Placement placement) {
  const bool starts_young = belongs_in_eden(size, placement) || (placement == Placement::Young && is_large(size));
  return starts_young ? G1Spaces::claim(size, placement) : claim_old_object(size, &eden_left_);
}

Claim ConcurrentSpaces::claim_small_old_object(size_t size, Allowance* allowance) {
  const Locked locked(mutex_);
  if (const Extent gap = pinned_gaps_.take(size, size); !gap.is_empty()) return {gap.begin, size, size};
  Claim claimed = pinned_.region != nullptr ? regions_.claim_in(*pinned_.region, size, size) : Claim{};
  if (!claimed) {
    if (!take_next_region(pinned_, allowance)) return {};
    pinned_.region.load()->is_pinned = true;
    claimed = regions_.claim_in(*pinned_.region, size, size);
  }
  bytes_in_[static_cast<size_t>(Pool::Tenured)] += size;
  return claimed;
}

// All of it is in regions, counted from the last flip:
//
//   0 ....... taken ....... due_at ............ eden_allowed_ ....... room | reserve_
//               '---------- eden_left_ ---------------'
void ConcurrentSpaces::allow_eden(size_t taken, size_t expected_copies, size_t most_reserved) {
  const size_t free = free_count();
  reserve_ = std::min(regions_.count_for(expected_copies) + kRegionsBeingFilled, most_reserved);
  const size_t room = taken + free - reserve_;
  const size_t headroom = std::max(kHeadroomInEdens * eden_count_, regions_.count_for(kLeastHeadroom));
  eden_allowed_ = std::max(std::min(eden_count_ + headroom, room), taken);
  // Where room is short, half of it is kept for the time that the evacuation takes.
  const size_t due_at = std::clamp<size_t>(room / 2, 1, eden_count_);
  // The region that makes it due is the first one past that size.
  left_when_due_ = eden_allowed_ - std::min(eden_allowed_, due_at + 1);
  eden_left_ = eden_allowed_ - taken;
}

size_t ConcurrentSpaces::young_bytes() const {
  return bytes_in_[static_cast<size_t>(Pool::Eden)] + bytes_in_[static_cast<size_t>(Pool::Survivor)];
}

size_t ConcurrentSpaces::expected_young_copies() const {
  return static_cast<size_t>(static_cast<double>(young_bytes()) * surviving_share_);
}

size_t ConcurrentSpaces::copies_among(size_t room) const {
  const double share = surviving_share_;
  return static_cast<size_t>(static_cast<double>(room) * share / (1 + share));
}

size_t ConcurrentSpaces::room_for_old_copies() const {
  const size_t needed = expected_young_copies() + kRegionsBeingFilled * regions_.size();
  return free_bytes() - std::min(free_bytes(), needed);
}

size_t ConcurrentSpaces::room_for_promotions() const {
  // A tenth of the heap is for the evacuations after the marking. Where less is free, the program must still get on.
  const size_t free = free_bytes();
  const size_t kept = usable_size() / 10 + kRegionsBeingFilled * regions_.size();
  return std::max(free - std::min(free, kept), free / 16 + 1);
}

bool ConcurrentSpaces::has_no_room_for_copies() const { return free_count() <= kRegionsBeingFilled; }

void ConcurrentSpaces::apply_sizes() {
  const Locked locked(mutex_);
  const size_t taken = eden_allowed_ - eden_left_;
  eden_count_ = std::max<size_t>((sizes_.young_sizes().eden + regions_.size() / 2) / regions_.size(), 1);
  const size_t former_survivors = bytes_in_[static_cast<size_t>(Pool::Survivor)];
  allow_eden(taken, former_survivors + copies_among(taken * regions_.size() + free_bytes()), free_count() / 4 * 3);
}

// The program is in the next eden while the last is collected.
size_t ConcurrentSpaces::count_worth_keeping(bool all) const {
  return std::min(G1Spaces::count_worth_keeping(all) + (all ? 0 : eden_count_ / 2), most_regions());
}

void ConcurrentSpaces::flip(std::span<const Candidates::Group> groups, bool promotes_all) {
  set_collected_zones(groups, promotes_all, [this](Region& region) { collected_.push_back(&region); });
  const Locked locked(mutex_);
  collected_young_bytes_ = young_bytes();
  size_t copies = expected_young_copies();
  for (const Candidates::Group& group : groups) copies += group.live;
  // The next eden must fit beside these copies now, and beside its own once the originals are gone.
  const size_t room_afterwards = free_bytes() + collected_young_bytes_ - std::min(free_bytes(), copies);
  const size_t next_eden = room_afterwards - copies_among(room_afterwards);
  // A short stall is better than copies that find no room.
  allow_eden(0, std::max(copies, free_bytes() - std::min(free_bytes(), next_eden)), free_count());
}

void ConcurrentSpaces::free_originals(const EvacuationResult& result) {
  for (const Region* region : collected_) {
    const Extent contents = regions_.contents_of(*region);
    if (region->is_old() && !result.failed.empty()) memory_->objects.clear(contents);
    memory_->earlier_cards->clear(contents.begin, contents.end);
  }
  {
    const Locked locked(mutex_);
    keep_what_stays(result);
  }
  for (Region* region : collected_) {
    const Locked locked(mutex_);
    if (is_collected(memory_->zones[object_at(regions_.begin_of(*region))])) regions_.free(*region);
  }
  collected_.clear();
  const Locked locked(mutex_);
  // It rises at once, and falls slowly.
  constexpr double kMargin = 1.25, kDecay = 0.75;
  const double share = static_cast<double>(result.young_bytes) / static_cast<double>(collected_young_bytes_ + 1);
  surviving_share_ = result.failed.empty() ? std::clamp(share * kMargin, surviving_share_ * kDecay, 1.0) : 1.0;
  recount_bytes();
}

void ConcurrentSpaces::begin_marking() {
  set_mark_limits();
  // An object in a gap would lie below the mark limit, and be taken for dead.
  pinned_gaps_.clear();
}

void ConcurrentSpaces::keep_swept(Region& region, Extent marked, size_t live) {
  if (region.is_pinned) {
    add_gaps_of(marked);
  } else {
    G1Spaces::keep_swept(region, marked, live);
  }
}

void ConcurrentSpaces::add_gaps_of(Extent marked) {
  for (uint8_t* next = marked.begin; next < marked.end;) {
    uint8_t* const gap = memory_->marks.next_unmarked(next, marked.end);
    next = memory_->marks.next_marked(gap, marked.end);
    pinned_gaps_.add({gap, next});
  }
}

void ConcurrentSpaces::compact(Gang& gang, int workers, const Roots& roots) {
  G1Spaces::compact(gang, workers, roots);
  regions_.for_each_in_use([](Region& region) { region.is_pinned = false; });
  auto pin = [this](StoredRef& object) {
    if (object) regions_.region_at(object.get())->is_pinned = true;
  };
  roots.client.visit_class_references(pin);
  // A mirror or an array of constants is held by a handle until its class has it.
  for (const Thread* thread : roots.threads) {
    for (StoredRef& held : thread->handles.in_use()) {
      if (held && (held->klass().kind == ClassKind::Mirror || held->klass().kind == ClassKind::ObjectArray)) pin(held);
    }
  }
  // The end of the last region may be all the room that there is.
  pinned_.region = old_.region.exchange(nullptr);
  if (pinned_.region != nullptr) pinned_.region.load()->is_pinned = true;
  pinned_gaps_.clear();
  eden_allowed_ = eden_left_ = 0;
}

}  // namespace ijen::heap
