#include "optimizer/profile/call_context.h"
#include "loading/class_space.h"

#include <algorithm>

namespace ijen {

double ClassHistogram::total() const {
  double sum = 0;
  for (const Bucket& bucket : buckets) sum += bucket.count;
  return sum;
}

std::vector<ClassHistogram::Counted> ClassHistogram::classes() const {
  std::vector<Counted> found;
  for (const Bucket bucket : buckets) {  // It is copied, since other threads may still be counting.
    Class* only = bucket.seen.only();
    if (only != nullptr && bucket.count != 0) found.push_back({only, static_cast<double>(bucket.count)});
  }
  std::ranges::sort(found, std::greater{}, &Counted::count);
  return found;
}

CallContext& CallContext::callee(Bci call, const Method& target) {
  std::unique_ptr<CallContext>& context = callees_[{call, &target}];
  if (context == nullptr) context = std::make_unique<CallContext>();
  return *context;
}

const CallContext* CallContext::find_callee(Bci call, const Method& target) const {
  const auto found = callees_.find({call, &target});
  return found != callees_.end() ? found->second.get() : nullptr;
}

double CallContext::jumps(Bci from, Bci to) const {
  const auto found = jumps_.find({from, to});
  return found != jumps_.end() ? found->second : 0;
}

const ClassHistogram* CallContext::classes_at(Bci bci) const {
  const auto found = classes_.find(bci);
  return found != classes_.end() ? &found->second : nullptr;
}

void CallContext::forget_dead_classes() {
  for (auto& [bci, counts] : classes_) {
    for (ClassHistogram::Bucket& bucket : counts.buckets) {
      const Class* only = bucket.seen.only();
      if (only != nullptr && is_being_unloaded(*only)) bucket = {};
    }
  }
  for_each_callee([](CallContext& context) { context.forget_dead_classes(); });
}

}  // namespace ijen
