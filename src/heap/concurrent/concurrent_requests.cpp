// What the program's threads ask of the concurrent collector, and how they wait for it.
#include <algorithm>

#include "base/flags.h"
#include "base/os.h"
#include "heap/concurrent/concurrent_plan.h"

namespace ijen::heap {
namespace {

// These need the heap at its very smallest, or a moment at which nothing is in it but what lives.
bool needs_full_collection(CollectionCause cause) {
  return clears_soft_references(cause) || cause == CollectionCause::AllocationFailure ||
         cause == CollectionCause::HeapDump || cause == CollectionCause::HeapInspection;
}

}  // namespace

std::optional<uint64_t> ConcurrentPlan::ask(Requests& requests, CollectionCause cause) {
  if (!background().start()) return std::nullopt;
  // A collection for such a cause does more, and so serves the others too.
  if (leaves_no_survivors(cause) || !requests.are_waiting()) requests.cause = cause;
  const uint64_t number = ++requests.asked;
  background().wake();
  return number;
}

void ConcurrentPlan::await(Thread& self, const Requests& requests, uint64_t number, FunctionRef<bool()> is_satisfied) {
  for (uint32_t seen = progress_; !is_satisfied() && requests.served < number; seen = progress_) {
    const Stopped stopped(self);
    futex_wait(progress_, seen);
  }
}

void ConcurrentPlan::announce_progress() {
  ++progress_;
  futex_wake(progress_);
}

void ConcurrentPlan::collect(Thread& self, CollectionCause cause) {
  const bool is_refused =
      is_explicit(cause) && flags.is_set(Flag::ExplicitGCInvokesConcurrent) && !flags.ExplicitGCInvokesConcurrent;
  const std::optional<uint64_t> number =
      needs_full_collection(cause) || is_refused ? std::nullopt : ask(major_requests_, cause);
  if (number) return await(self, major_requests_, *number, never_stop);
  stop_the_world(self, [&](const Roots& roots) { collect_full(roots, cause); });
}

bool ConcurrentPlan::request_cycle(Thread& /*self*/, CollectionCause cause) {
  return major_requests_.are_waiting() || ask(major_requests_, cause).has_value();
}

Claim ConcurrentPlan::await_room_after(Thread& self, Requests& requests, size_t size, Placement placement) {
  const std::optional<uint64_t> number = ask(requests, CollectionCause::AllocationStall);
  if (!number) return {};
  Claim claimed;
  auto try_to_claim = [&] {
    claimed = spaces_.claim(size, placement);
    return static_cast<bool>(claimed);
  };
  await(self, requests, *number, try_to_claim);
  if (!claimed) try_to_claim();
  return claimed;
}

Claim ConcurrentPlan::await_room(Thread& self, size_t size, Placement placement) {
  const bool is_hopeless = size > spaces_.usable_size() || (was_left_crowded_ && spaces_.has_no_room_for_copies());
  if (is_hopeless || !background().start()) return {};
  const int64_t start = monotonic_nanos();
  Claim claimed = await_room_after(self, minor_requests_, size, placement);
  if (!claimed && spaces_.is_short_of_room_for(size))
    claimed = await_room_after(self, major_requests_, size, placement);
  // There is room, but other threads have taken all that the program is allowed for now.
  if (!claimed && !spaces_.is_short_of_room_for(size)) claimed = spaces_.claim_by_growing(size);
  log_allocation_stall(self, monotonic_nanos() - start);
  return claimed;
}

// In nanoseconds; see Pacer. Half of an evacuation is left on average. After a marking comes as much work again.
double ConcurrentPlan::cost_of_allocating(size_t size) const {
  double per_byte = 0;
  if (barrier::is_evacuating() || spaces_.is_evacuation_due())
    per_byte += evacuation_nanos_ / 2 / static_cast<double>(spaces_.headroom() + flags.G1HeapRegionSize);
  if (const double marking_nanos = marking_nanos_; marking_nanos != 0)
    per_byte += marking_nanos * spaces_.surviving_share() / static_cast<double>(spaces_.room_for_promotions());
  return per_byte * static_cast<double>(size);
}

void ConcurrentPlan::will_claim(Thread& self) {
  // A thread pays afterwards, since no safepoint may come between a claim and the making of its object.
  const uint64_t allocated = allocated_bytes(self);
  const size_t size = allocated - std::exchange(self.mutator.paced_bytes, allocated);
  if (spaces_.is_evacuation_due() && !is_woken_ && !is_woken_.exchange(true)) background().wake();
  // No program allocates fast enough for a smaller cost to hold it up.
  constexpr double kLeastNanosPerByte = 0.01;
  const double cost = cost_of_allocating(size);
  if (cost > kLeastNanosPerByte * static_cast<double>(size)) pacer_.charge(self, cost);
}

// The thread goes on as soon as the evacuation has begun, so that it meets originals.
void ConcurrentPlan::collect_for_stress(Thread& self) {
  constexpr CollectionCause kCause = CollectionCause::Stress;
  const Stress::Kind kind = stress().next_kind();
  if (kind == Stress::Kind::Full) return stop_the_world(self, [&](const Roots& roots) { collect_full(roots, kCause); });
  if (kind == Stress::Kind::Cycle) request_cycle(self, kCause);
  const uint32_t flips = flips_;
  if (const std::optional<uint64_t> number = ask(minor_requests_, kCause))
    await(self, minor_requests_, *number, [&] { return flips_ != flips; });
}

}  // namespace ijen::heap
