#include "heap/collector/serial.h"

#include "base/flags.h"
#include "base/os.h"
#include "heap/checker.h"
#include "heap/collector/compact.h"
#include "heap/collector/mark.h"

namespace ijen::heap {
namespace {

// A heap that several full collections in a row leave with less than this part free counts as full: the program would
// do little but collect.
constexpr size_t kCrowdedPart = 64;
constexpr int kMostCrowdedCollections = 4;

constexpr uint64_t kStressCollectionsPerFull = 128;

}  // namespace

SerialPlan::SerialPlan(std::unique_ptr<Generations> spaces, const HeapLimits& limits)
    : spaces_(std::move(spaces)),
      sizes_(limits),
      tenuring_threshold_(static_cast<uint32_t>(flags.MaxTenuringThreshold)),
      eden_poisoned_end_(spaces_->eden.begin()) {
  barrier::card_base = reinterpret_cast<uint8_t*>(spaces_->cards.base());
  apply_sizes();
}

bool SerialPlan::belongs_in_eden(size_t size, Placement placement) const {
  return placement == Placement::Young && size <= spaces_->eden.capacity() / 2 &&
         (flags.PretenureSizeThreshold == 0 || size <= flags.PretenureSizeThreshold);
}

Claim SerialPlan::claim(size_t size, Placement placement) {
  if (belongs_in_eden(size, placement)) return claim_buffer(size);
  return spaces_->old.claim_object(size, spaces_->old.capacity());
}

Claim SerialPlan::claim_by_growing(size_t size) {
  return spaces_->old.claim_object(size, sizes_.limits().max - sizes_.young_size());
}

Claim SerialPlan::collect_and_claim(const Roots& roots, size_t size, Placement placement) {
  constexpr CollectionCause kCause = CollectionCause::AllocationFailure;
  const TenuredSpace& old = spaces_->old;
  if (belongs_in_eden(size, placement) && old.used() <= old.capacity()) {
    collect_young(roots, kCause);
    if (old.used() <= old.capacity()) {
      if (const Claim claimed = claim(size, placement)) return claimed;
    }
  }

  const bool kept_soft_references = mark_and_compact(roots, kCause, size, soft_lifetime());
  if (kept_soft_references && is_crowded(size))
    mark_and_compact(roots, kCause, size, ReferenceProcessor::kClearAllSoft);
  crowded_collections_ = is_crowded(size) ? crowded_collections_ + 1 : 0;
  const Claim claimed = crowded_collections_ > kMostCrowdedCollections ? Claim{} : claim(size, placement);
  // Whoever handles the error may use what little is left.
  if (!claimed) crowded_collections_ = 0;
  return claimed;
}

void SerialPlan::collect_full(const Roots& roots, CollectionCause cause) {
  const bool is_last_resort = cause == CollectionCause::MetaspaceFull;
  mark_and_compact(roots, cause, 0, is_last_resort ? ReferenceProcessor::kClearAllSoft : soft_lifetime());
}

void SerialPlan::collect_for_stress(const Roots& roots) {
  if (spaces_->old.used() <= spaces_->old.capacity()) collect_young(roots, CollectionCause::Stress);
  if (++stress_collections_ % kStressCollectionsPerFull == 0 || spaces_->old.used() > spaces_->old.capacity()) {
    collect_full(roots, CollectionCause::Stress);
  }
}

void SerialPlan::collect_young(const Roots& roots, CollectionCause cause) {
  Collection collection = begin_collection(roots, Collector::Young, cause);
  ReferenceProcessor references(soft_lifetime());
  const AgeTable ages = scavenge(*spaces_, roots, references, tenuring_threshold_);
  empty_young_spaces(cause != CollectionCause::Stress);
  spaces_->swap_survivors();
  if (cause != CollectionCause::Stress) {
    sizes_.after_young_collection(collection.start, uptime_nanos(), spaces_->old.used(), spaces_->survivors().used());
    apply_sizes();
  }
  choose_tenuring_threshold(ages);
  end_collection(roots, collection);
}

bool SerialPlan::mark_and_compact(const Roots& roots, CollectionCause cause, size_t request, int64_t soft_lifetime) {
  Collection collection = begin_collection(roots, Collector::Full, cause);
  TenuredSpace& old = spaces_->old;
  const uint8_t* const former_top = old.top();
  ReferenceProcessor references(soft_lifetime);
  mark_live_objects(spaces_->marks, roots, references);
  roots.client.unload_classes([&](Ref<> object) { return object && spaces_->marks.is_marked(object); });
  compact(*spaces_, roots);
  if (flags.CollectEvery != 0) poison(old.top(), former_top);
  empty_young_spaces(/*must_rewind_eden=*/true);

  const size_t needed = old.used() + (request <= sizes_.limits().max - old.used() ? request : 0);
  sizes_.after_full_collection(collection.start, uptime_nanos(), needed, cause == CollectionCause::AllocationFailure);
  apply_sizes();
  // A heap that has filled up is about to fill again, and would only fault the pages back in.
  const bool was_asked_for = cause == CollectionCause::SystemGc || cause == CollectionCause::DiagnosticCommand;
  old.trim(was_asked_for ? 0 : old.capacity());
  end_collection(roots, collection);
  return references.kept_soft_references();
}

Collection SerialPlan::begin_collection(const Roots& roots, Collector collector, CollectionCause cause) {
  if (flags.VerifyHeap) check_heap(*spaces_, roots, "before a collection");
  if (collection_hooks.begins != nullptr) collection_hooks.begins();
  return {collector, cause, uptime_nanos(), 0, usage(), {}};
}

void SerialPlan::end_collection(const Roots& roots, Collection& collection) {
  publish_references();
  collection.end = uptime_nanos();
  collection.after = usage();
  used_after_collection_ = collection.after.used();
  record_collection(collection);
  if (flags.VerifyHeap) check_heap(*spaces_, roots, "after a collection");
}

void SerialPlan::empty_young_spaces(bool must_rewind_eden) {
  BumpSpace& eden = spaces_->eden;
  BumpSpace& survivors = spaces_->survivors();
  if (flags.CollectEvery != 0) {
    poison(eden_poisoned_end_, eden.top());
    poison(survivors.begin(), survivors.top());
  }
  survivors.set_top(survivors.begin());
  // Under stress eden is not reused at once, or the next object would make a stale reference look good.
  if (must_rewind_eden || eden.used() > eden.capacity() / 4) eden.set_top(eden.begin());
  eden_poisoned_end_ = eden.top();
}

// The lowest age at which the survivors so far fill half their space.
void SerialPlan::choose_tenuring_threshold(const AgeTable& ages) {
  const size_t wanted = spaces_->survivors().capacity() / 2;
  uint32_t age = 0;
  for (size_t total = 0; age < ages.size() && (total += ages[age]) <= wanted;) ++age;
  tenuring_threshold_ = std::min(age, static_cast<uint32_t>(flags.MaxTenuringThreshold));
}

void SerialPlan::apply_sizes() {
  const YoungSizes young = divide_young(sizes_.young_size());
  spaces_->eden.set_capacity(young.eden);
  spaces_->survivors().set_capacity(young.survivor);
  spaces_->spare().set_capacity(young.survivor);
  spaces_->old.set_capacity(sizes_.old_capacity());
}

int64_t SerialPlan::soft_lifetime() const {
  const auto free_mebibytes = static_cast<int64_t>((sizes_.limits().max - used_after_collection_) / MiB);
  int64_t lifetime = 0;
  return __builtin_mul_overflow(free_mebibytes, flags.SoftRefLRUPolicyMSPerMB, &lifetime) ? INT64_MAX : lifetime;
}

bool SerialPlan::is_crowded(size_t request) const {
  const size_t max = sizes_.limits().max;
  return spaces_->old.used() + request > max - max / kCrowdedPart;
}

HeapUsage SerialPlan::usage() const {
  const HeapLimits& limits = sizes_.limits();
  const YoungSizes first = divide_young(limits.young_least);
  const YoungSizes largest = divide_young(limits.young_max);
  auto usage_of = [](const BumpSpace& space, size_t init, size_t max) {
    const size_t used = space.used();
    const size_t committed = std::max(used, space.capacity());
    return Usage{init, used, committed, std::max(committed, max)};
  };
  return {{usage_of(spaces_->eden, first.eden, largest.eden),
           usage_of(spaces_->survivors(), first.survivor, largest.survivor),
           usage_of(spaces_->old, std::min(limits.old_first, limits.max - limits.young_least),
                    limits.max - limits.young_max)}};
}

}  // namespace ijen::heap
