// Ijen.profile: starting, fetching and stopping the profiles of the tool ijen. Several may be under way at once.
//
// A tool may be killed, so a profile that nobody fetches ends by itself.
#include <algorithm>
#include <memory>

#include "base/os_thread.h"
#include "explain/json_lines.h"
#include "object/known.h"
#include "object/vm_events.h"
#include "runtime/exceptions.h"
#include "service/profile.h"
#include "service/tool_commands.h"

namespace ijen::service {
namespace {

constexpr size_t kMostProfiles = 8;
constexpr int64_t kLeaseNanos = 60'000'000'000;

struct Lease {
  Lease(int64_t number, Profile::Event event, int64_t interval) : id(number), profile(event, interval) {}

  const int64_t id;
  Profile profile;
  std::atomic<int64_t> deadline = monotonic_nanos() + kLeaseNanos;
  Parker parker;
};

class Leases final : public events::Listener {
 public:
  // False if there are too many.
  bool add(const std::shared_ptr<Lease>& lease) {
    const Locked locked(mutex_);
    if (leases_.size() == kMostProfiles) return false;
    leases_.push_back(lease);
    follow_events();
    return true;
  }

  void remove(int64_t id) {
    const Locked locked(mutex_);
    std::erase_if(leases_, [&](const auto& lease) { return lease->id == id; });
    follow_events();
  }

  std::shared_ptr<Lease> find(int64_t id) {
    const Locked locked(mutex_);
    const auto found = std::ranges::find(leases_, id, [](const auto& lease) { return lease->id; });
    return found != leases_.end() ? *found : nullptr;
  }

  void hear(const events::Event& event) override {
    std::vector<std::shared_ptr<Lease>> leases;
    {
      const Locked locked(mutex_);
      leases = leases_;
    }
    for (const auto& lease : leases) tell(lease->profile, *Thread::current(), event);
  }

 private:
  static void tell(Profile& profile, Thread& thread, const events::Event& event) {
    if (std::holds_alternative<events::ThreadEnding>(event)) return profile.note_ending(thread);
    if (const auto* allocated = std::get_if<events::Allocated>(&event)) {
      if (profile.event() == Profile::Event::Allocation) profile.note_allocation(thread, allocated->klass);
      return;
    }
    if (profile.event() != Profile::Event::LockWait) return;
    if (const auto* entered = std::get_if<events::MonitorEntered>(&event))
      return profile.note_wait(thread, entered->object->klass(), entered->start);
    // A thread that parks for a condition or a task has nothing to do, and is not held up by a lock.
    const Ref<> blocker = known::Thread_parkBlocker.get(thread.java.current);
    if (is_instance(blocker, KnownClass::OwnableSynchronizer))
      profile.note_wait(thread, blocker->klass(), std::get_if<events::Parked>(&event)->start);
  }

  void follow_events() {
    events::KindSet wanted = 0;
    for (const auto& lease : leases_) {
      const Profile::Event event = lease->profile.event();
      wanted |= events::kinds<events::ThreadEnding>;
      if (event == Profile::Event::Allocation) wanted |= events::kinds<events::Allocated>;
      if (event == Profile::Event::LockWait) wanted |= events::kinds<events::MonitorEntered, events::Parked>;
    }
    events::listen(*this, wanted);
  }

  Mutex<LockRank::Recording> mutex_;
  std::vector<std::shared_ptr<Lease>> leases_;
};

Leases& leases() {
  static auto* const all = new Leases;
  return *all;
}

void end_lease(Thread* self, Lease& lease) {
  leases().remove(lease.id);
  lease.profile.stop(self);
  lease.deadline = 0;
  lease.parker.unpark();
}

void await_end_of_lease(Lease& lease) {
  while (monotonic_nanos() < lease.deadline) lease.parker.park(lease.deadline);
  end_lease(nullptr, lease);
}

Throws<ProfileReport> start_profile(Thread& thread, const CommandInput& input) {
  const auto* event = std::ranges::find(kProfileEvents, input.text("-event"));
  if (event == std::end(kProfileEvents))
    return raise(thread, JavaError::IllegalArgument, "There is no event {}", input.text("-event"));
  constexpr int64_t kLongestInterval = int64_t{1} << 50;
  const int64_t interval = input.number("-interval");
  if (interval < 0 || interval > kLongestInterval)
    return raise(thread, JavaError::IllegalArgument, "The interval must be from 0 to {}", kLongestInterval);

  static constinit std::atomic<int64_t> last_id = 0;
  const auto lease = std::make_shared<Lease>(++last_id, static_cast<Profile::Event>(event - kProfileEvents), interval);
  const char* refusal = nullptr;
  if (!lease->profile.start(thread) ||
      !start_detached_thread("Profile", 128 * KiB, [lease] { await_end_of_lease(*lease); })) {
    refusal = "The system has no thread, signal or memory to spare for a profile";
  } else if (!leases().add(lease)) {
    refusal = "Too many profiles are under way";
  }
  if (refusal == nullptr) return ProfileReport{.id = lease->id};
  end_lease(&thread, *lease);
  return raise_text(thread, JavaError::IllegalState, refusal);
}

Throws<ProfileReport> fetch_profile(Thread& thread, const CommandInput& input) {
  const std::shared_ptr<Lease> lease = leases().find(input.number("-id"));
  if (lease == nullptr)
    return raise(thread, JavaError::IllegalArgument,
                 "That profile has ended, as it does after a minute without a fetch");
  lease->deadline = monotonic_nanos() + kLeaseNanos;
  if (input.is_on("-stop")) end_lease(&thread, *lease);
  return lease->profile.fetch(thread);
}

}  // namespace

Throws<std::string> report_profile(Thread& thread, const CommandInput& input) {
  std::string json;
  explain::append_json(json, TRY(input.has("-id") ? fetch_profile(thread, input) : start_profile(thread, input)));
  return json + "\n";
}

}  // namespace ijen::service
