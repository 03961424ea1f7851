#include "recorder/program_events.h"

#include "classfile/bytecodes.h"
#include "code/optimized_info.h"
#include "library/recorder_names.h"
#include "loading/modules.h"
#include "optimizer/ir/spelling.h"
#include "recorder/emit.h"
#include "recorder/java_classes.h"
#include "recorder/machine_events.h"
#include "recorder/store.h"
#include "runtime/monitors.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen::recorder {
namespace {

// What the format has for a time that does not apply.
constexpr int64_t kNoTime = INT64_MIN;

Thread& self() { return *Thread::current(); }

// Tools use it only to tell objects apart, and a real address would change with each collection.
int64_t address_of_monitor(Ref<> object) { return identity_hash(self(), object); }

int64_t take_waker(RecordedThread::Waker RecordedThread::*member) {
  const Store store;
  const RecordedThread::Waker waker = std::exchange(store.state_of(self()).*member, {});
  return waker.epoch == epoch ? waker.id : 0;
}

// Before JDK 25 this event is written by Java code.
void record_if_pinned(std::string_view operation, Times times) {
  if (!is_virtual(self().java.current) || !is_due("VirtualThreadPinned", times)) return;
  const int64_t carrier = Store().constants().describe_thread(self());
  emit("VirtualThreadPinned", times,
       {{"blockingOperation", operation},
        {"pinnedReason", self().java.pin_count != 0 ? "In critical section" : "Native or VM frame on stack"},
        {"carrierThread", carrier}});
}

// A deoptimization names the compilation that it undoes. Code that was there before the recording gets an id then.
int32_t id_of_compilation(const Code* code, bool is_new) {
  static constinit Mutex<LockRank::Leaf> mutex;
  static constinit int32_t last_id = 0;
  static auto* const ids = new std::unordered_map<const Code*, int32_t>;  // Bounded by the code cache's addresses.
  const Locked locked(mutex);
  if (code == nullptr || code->kind() != CodeKind::Optimized) return ++last_id;
  int32_t& id = (*ids)[code];
  if (is_new || id == 0) id = ++last_id;
  return id;
}

size_t inlined_bytes_of(const Method& method, const OptimizedInfo& info) {
  size_t size = 0;
  for (const Method* parsed : info.parsed) size += parsed != &method ? parsed->info->code_length : 0;
  return size;
}

}  // namespace

void record(const events::MonitorEntered& event) {
  const Times times = since(event.start);
  record_if_pinned("Contended monitor enter", times);
  if (!is_due("JavaMonitorEnter", times)) return;
  emit("JavaMonitorEnter", times,
       {{"monitorClass", &event.object->klass()},
        {"previousOwner", take_waker(&RecordedThread::previous_owner)},
        {"address", address_of_monitor(event.object)}});
}

void record(const events::MonitorWaited& event) {
  const Times times = since(event.start);
  const int64_t notifier = take_waker(&RecordedThread::notifier);
  record_if_pinned("Object.wait", times);
  // The recorder's own threads wait on objects of its module.
  if (!is_due("JavaMonitorWait", times) || event.object->klass().module->name() == known::kRecorderModule) return;
  emit("JavaMonitorWait", times,
       {{"monitorClass", &event.object->klass()},
        {"notifier", notifier},
        {"timeout", event.timeout_millis},
        {"timedOut", event.has_timed_out},
        {"address", address_of_monitor(event.object)}});
}

void record(const events::Parked& event) {
  const Times times = since(event.start);
  if (is_virtual(self().java.current)) state_of(self()).start_of_last_park = event.start;
  if (!is_due("ThreadPark", times)) return;
  const Ref<> blocker = known::Thread_parkBlocker.get_if_in(self().java.current);
  emit("ThreadPark", times,
       {{"parkedClass", blocker ? &blocker->klass() : nullptr},
        {"timeout", event.is_absolute || event.time == 0 ? kNoTime : event.time},
        {"until", event.is_absolute ? event.time : kNoTime},
        {"address", address_of_monitor(blocker)}});
}

// From JDK 21 on this event is written by Java code.
void record(const events::Slept& event) {
  emit("ThreadSleep", since(event.start), {{"time", event.nanos / 1'000'000}});
}

void record(const events::WakesSleeper& event) {
  const RecordedThread::Waker waker{use_own_thread(self()), epoch};
  const Store store;
  RecordedThread& sleeper = store.state_of(event.sleeper);
  (event.is_notification ? sleeper.notifier : sleeper.previous_owner) = waker;
}

void record(const events::WasPinned& event) {
  const int64_t start = std::exchange(state_of(self()).start_of_last_park, 0);
  record_if_pinned(event.operation, start != 0 ? since(start) : now());
}

// It is described later, when it has the id that the system gives it.
void record(const events::ThreadStarting& event) {
  RecordedThread& state = state_of(event.thread);
  state.id = id_of_platform_thread(event.thread);
  state.is_excluded = is_excluded(event.thread);
  if (state.is_excluded || !is_due("ThreadStart", now())) return;
  const int64_t parent = &event.thread != &self() ? use_own_thread(self()) : 0;
  emit("ThreadStart", now(), {{"eventThread", state.id.load()}, {"thread", state.id.load()}, {"parentThread", parent}});
}

void record(const events::ThreadEnding& /*event*/) {
  const int64_t id = use_own_thread(self());
  if (is_excluded(self())) return;
  record_load_of(self(), uptime_nanos());
  emit("ThreadEnd", now(), {{"thread", id}});
}

void record(const events::ThreadGone& event) {
  const std::unique_ptr<RecordedThread> state = Store().forget(event.thread);
  // The roots' mutex ranks before the store's.
  if (state != nullptr && state->writer != nullptr) strong_roots().remove(state->writer);
}

void record(const events::ShuttingDown& event) { emit("Shutdown", now(), {{"reason", event.reason}}); }

void record(const events::ClassDefined& event) {
  Store().constants().describe_loader(*event.klass.loader);
  emit("ClassDefine", now(),
       {{"definedClass", &event.klass}, {"definingClassLoader", id_of_loader(*event.klass.loader)}});
}

void record(const events::ClassLoaded& event) {
  Store().constants().describe_loader(event.initiator);
  emit("ClassLoad", since(event.start),
       {{"loadedClass", &event.klass},
        {"definingClassLoader", id_of_loader(*event.klass.loader)},
        {"initiatingClassLoader", id_of_loader(event.initiator)}});
}

void record(const events::ClassesUnloading& event) {
  forget_classes(event.classes);
  const Times times = now();
  for (Class* klass : event.classes) {
    if (klass->file != nullptr)
      emit("ClassUnload", times, {{"unloadedClass", klass}, {"definingClassLoader", id_of_loader(*klass->loader)}});
  }
}

// With HotSpot's numbers for the tiers that are most like Ijen's.
void record(const events::Compiled& event) {
  const OptimizedInfo* info = event.code != nullptr ? event.code->optimized_info() : nullptr;
  const bool is_baseline = event.code != nullptr && info == nullptr;
  emit("Compilation", since(event.start),
       {{"compileId", id_of_compilation(event.code, true)},
        {"compiler", is_baseline ? "baseline" : "optimizer"},
        {"method", &event.method},
        {"compileLevel", is_baseline ? 3 : 4},
        {"succeded", event.code != nullptr},  // So the JDK spells it.
        {"isOsr", info != nullptr && info->osr_bci != OptimizedInfo::kWholeMethod},
        {"codeSize", event.code != nullptr ? event.code->instruction_size() : 0},
        {"inlinedBytes", info != nullptr ? inlined_bytes_of(event.method, *info) : 0}});
}

void record(const events::Deoptimizing& event) {
  const Method& method = event.method;
  const bool stays = event.code.optimized_info()->state == OptimizedInfo::State::InUse;
  emit("Deoptimization", now(),
       {{"compileId", id_of_compilation(&event.code, false)},
        {"compiler", "optimizer"},
        {"method", &event.method},
        {"lineNumber", method.file().line_number(*method.info, event.bci)},
        {"bci", static_cast<int32_t>(event.bci)},
        {"instruction", info(Instruction(method.code().data(), event.bci).op()).name},
        {"reason", ir::kReasonNames[static_cast<size_t>(event.reason)]},
        {"action", stays ? "none" : "make_not_entrant"}});
}

}  // namespace ijen::recorder
