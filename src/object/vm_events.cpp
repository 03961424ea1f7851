#include "object/vm_events.h"

#include <algorithm>

#include "base/fatal.h"
#include "base/mutex.h"

namespace ijen::events {
namespace {

struct Subscription {
  std::atomic<Listener*> listener;
  std::atomic<KindSet> wanted;
};

constinit Mutex<LockRank::Leaf> subscribing_mutex;
constinit Subscription subscriptions[4];  // A listener keeps its place for good.

}  // namespace

void listen(Listener& listener, KindSet wanted) {
  const Locked locked(subscribing_mutex);
  Subscription* place = std::ranges::find_if(subscriptions, [&](const Subscription& other) {
    return other.listener == &listener || other.listener == nullptr;
  });
  if (place == std::end(subscriptions)) fatal("the VM's events have more than {} listeners", std::size(subscriptions));
  place->listener = &listener;
  place->wanted = wanted;
  KindSet all = 0;
  for (const Subscription& subscription : subscriptions) all |= subscription.wanted;
  wanted_by_any = all;
}

void report(const Event& event) {
  for (const Subscription& subscription : subscriptions) {
    if ((subscription.wanted >> event.index() & 1) != 0) subscription.listener.load()->hear(event);
  }
}

}  // namespace ijen::events
