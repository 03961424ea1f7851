#include "service/notifications.h"

#include <deque>
#include <variant>

#include "base/mutex.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "service/arrays.h"
#include "service/clock.h"
#include "service/memory_beans.h"
#include "thread/root_table.h"

namespace ijen::service {
namespace {

constexpr int64_t kLookEveryMillis = 50;
// A listener that never returns must not use up the process's memory. The oldest events give way.
constexpr size_t kMostQueuedEvents = 4096;

struct Sensor {
  Handle<> object;  // A strong root, for good.
  size_t threshold = 0;
  bool is_on = false;

  bool is_reached_by(const Usage& usage) const { return threshold != 0 && usage.used >= threshold; }
};

struct SensorChange {
  Handle<> sensor;
  bool turns_on;
  Usage usage;
};

using Event = std::variant<SensorChange, CollectionReport>;

// Only running threads call it, so its mutex is free at every safepoint.
class Events {
 public:
  void set_sensor(Pool pool, Threshold kind, Ref<> object) {
    const Locked locked(mutex_);
    sensor(pool, kind).object = Handle<>(strong_roots().add(object));
  }

  size_t set_threshold(Pool pool, Threshold kind, size_t bytes) {
    const Locked locked(mutex_);
    wakeup_.unpark();
    return std::exchange(sensor(pool, kind).threshold, bytes);
  }

  void report_collections(heap::Collector collector, bool enabled) {
    const Locked locked(mutex_);
    is_reported_[static_cast<size_t>(collector)] = enabled;
  }

  void check_usage() {
    const Locked locked(mutex_);
    for (const Pool pool : shown_pools()) compare_usage(pool, usage_of(pool));
  }

  void collection_ended(const CollectionReport& report) {
    const Locked locked(mutex_);
    for (const Pool pool : shown_pools()) {
      if (heap::counts_only_pauses(report.collector)) break;
      compare_usage(pool, report.after[pool]);
      if (manages(manager_of(report.collector), pool)) compare_collection_usage(pool, report.after[pool]);
    }
    if (is_reported_[static_cast<size_t>(report.collector)]) add(report);
  }

  // Sleeps until there is one.
  Event take(Thread& thread) {
    for (;;) {
      bool has_thresholds = false;
      {
        const Locked locked(mutex_);
        for (const Pool pool : shown_pools()) {
          compare_usage(pool, usage_of(pool));
          has_thresholds |= usage_sensors_[pool].threshold != 0;
        }
        if (!queue_.empty()) {
          const Event event = queue_.front();
          queue_.pop_front();
          return event;
        }
      }
      const Stopped stopped(thread);
      wakeup_.park(has_thresholds ? deadline_after_millis(kLookEveryMillis) : kForever);
    }
  }

 private:
  Sensor& sensor(Pool pool, Threshold kind) {
    return kind == Threshold::Usage ? usage_sensors_[pool] : collection_sensors_[pool];
  }

  void compare_usage(Pool pool, const Usage& usage) {
    Sensor& sensor = usage_sensors_[pool];
    if (sensor.is_reached_by(usage) != sensor.is_on) change(sensor, usage);
  }

  void compare_collection_usage(Pool pool, const Usage& usage) {
    Sensor& sensor = collection_sensors_[pool];
    if (sensor.is_reached_by(usage) || sensor.is_on) change(sensor, usage);
  }

  void change(Sensor& sensor, const Usage& usage) {
    sensor.is_on = sensor.is_reached_by(usage);
    add(SensorChange{sensor.object, sensor.is_on, usage});
  }

  void add(const Event& event) {
    if (queue_.size() == kMostQueuedEvents) queue_.pop_front();
    queue_.push_back(event);
    wakeup_.unpark();
  }

  Mutex<LockRank::Notifications> mutex_;
  Parker wakeup_;
  PerPool<Sensor> usage_sensors_{};
  PerPool<Sensor> collection_sensors_{};
  bool is_reported_[static_cast<size_t>(heap::Collector::Count)] = {};
  std::deque<Event> queue_;
};

// Until then, nobody listens.
constinit std::atomic<bool> is_started = false;

Events& events() {
  static auto* const events = new Events;
  return *events;
}

Throws<> deliver(Thread& thread, const SensorChange& change) {
  if (change.turns_on) {
    const Handle<> usage = make_handle(thread, TRY(new_memory_usage(thread, change.usage)));
    TRY(upcall(thread, KnownMethod::Sensor_trigger, {change.sensor, 1, usage}));
  } else {
    TRY(upcall(thread, KnownMethod::Sensor_clear, {change.sensor}));
  }
  return {};
}

Throws<Handle<>> usage_array(Thread& thread, const PerPool<Usage>& usages) {
  const Handle<ObjectArray> array = TRY(new_rooted_array(thread, KnownClass::MemoryUsage, shown_pools().size()));
  TRY(store_usages(thread, array, usages));
  return array;
}

Throws<Ref<>> new_gc_info(Thread& thread, Handle<> bean, const CollectionReport& report) {
  const Handle<> builder =
      make_handle(thread, TRY(upcall(thread, KnownMethod::GarbageCollectorExtImpl_getGcInfoBuilder, {bean})).ref());
  const Handle<> before = TRY(usage_array(thread, report.before));
  const Handle<> after = TRY(usage_array(thread, report.after));
  const Handle<ObjectArray> attributes = make_handle(thread, TRY(new_object_array(thread, KnownClass::Object, 1)));
  const Ref<> thread_count = TRY(box(thread, BasicType::Int, heap::worker_count()));
  attributes->store(0, thread_count);
  return upcall_constructor(thread, KnownMethod::GcInfo_new,
                            {builder, static_cast<int64_t>(report.number), report.start_millis, report.end_millis,
                             before, after, attributes});
}

const char* action_of(const CollectionReport& report) {
  const heap::Collector collector = report.collector;
  if (heap::counts_only_pauses(collector))
    return heap::guise() == heap::Guise::Shenandoah ? report.pause_name : "end of GC pause";
  if (heap::algorithm() == heap::Algorithm::Concurrent) return "end of GC cycle";
  if (collector == heap::Collector::Cycle) return "end of concurrent GC pause";
  return collector == heap::Collector::Young ? "end of minor GC" : "end of major GC";
}

Throws<> deliver(Thread& thread, const CollectionReport& report) {
  const Handle<> bean = make_handle(thread, TRY(bean_of(thread, manager_of(report.collector))));
  const Handle<> info = make_handle(thread, TRY(new_gc_info(thread, bean, report)));
  const Handle<> name = make_handle(thread, TRY(new_string(thread, heap::name_of(report.collector))));
  const Handle<> action = make_handle(thread, TRY(new_string(thread, action_of(report))));
  const char* cause_text = report.collector == heap::Collector::Cycle ? "No GC" : heap::name_of(report.cause);
  const Handle<> cause = make_handle(thread, TRY(new_string(thread, cause_text)));
  TRY(upcall(thread, KnownMethod::GarbageCollectorExtImpl_createGCNotification,
             {bean, start_time_millis() + report.end_millis, name, action, cause, info}));
  return {};
}

[[noreturn]] void deliver_events(Thread& thread) {
  // It outlives the code that happened to start it, whose loader it must not keep.
  known::Thread_contextClassLoader.set(thread.java.object, nullptr);
  if (known::has(KnownFieldId::Thread_inheritedAccessControlContext))
    known::Thread_inheritedAccessControlContext.set(thread.java.object, nullptr);
  for (;;) {
    const Event event = events().take(thread);
    const HandleScope scope(thread);
    // A listener that fails, or a full heap, costs only this event.
    if (!std::visit([&](const auto& what) { return deliver(thread, what); }, event).ok()) thread.exception = nullptr;
  }
}

Throws<> start_delivering(Thread& thread) {
  if (is_started.exchange(true)) return {};
  const Throws<> result = start_system_thread(thread, "Notification Thread", deliver_events);
  is_started = result.ok();
  return result;
}

}  // namespace

Throws<> set_sensor(Thread& thread, Pool pool, Threshold kind, Handle<> sensor) {
  events().set_sensor(pool, kind, sensor);
  return start_delivering(thread);
}

size_t set_threshold(Pool pool, Threshold kind, size_t bytes) { return events().set_threshold(pool, kind, bytes); }

Throws<> set_collection_notifications(Thread& thread, heap::Collector collector, bool enabled) {
  events().report_collections(collector, enabled);
  return start_delivering(thread);
}

void check_usage_thresholds() {
  if (is_started) events().check_usage();
}

void notify_of_collection(const CollectionReport& report) {
  if (is_started) events().collection_ended(report);
}

}  // namespace ijen::service
