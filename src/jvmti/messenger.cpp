#include "jvmti/messenger.h"

#include "base/log.h"
#include "base/mutex.h"
#include "heap/heap.h"
#include "jvmti/code_locations.h"
#include "jvmti/events.h"
#include "jvmti/tags.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

// A copy, since the code may be gone by the time that it is delivered.
struct CodeMessage {
  CodeMessage(const Code& code, bool is_new_code)
      : method(code.method() != nullptr ? id_of(*code.method()) : nullptr),
        start(code.start()),
        size(static_cast<jint>(code.instruction_size())),
        is_new(is_new_code),
        name(code.stub_name()),
        locations(method != nullptr && is_new ? CodeLocations(code) : CodeLocations()) {}

  void deliver_to(Env& env) const {
    auto call = [&](jvmtiEvent event, auto function, auto... arguments) {
      if (function != nullptr && wants_everywhere(env, event)) function(&env, arguments...);
    };
    if (method == nullptr)
      return call(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, env.callbacks.DynamicCodeGenerated, name.c_str(), start, size);
    if (!is_new) return call(JVMTI_EVENT_COMPILED_METHOD_UNLOAD, env.callbacks.CompiledMethodUnload, method, start);
    const jvmtiEventCompiledMethodLoad on_load = env.callbacks.CompiledMethodLoad;
    if (on_load != nullptr && wants_everywhere(env, JVMTI_EVENT_COMPILED_METHOD_LOAD))
      locations.report(env, on_load, method, start, size);
  }

  jmethodID method;
  const void* start;
  jint size;
  bool is_new;
  std::string name;
  CodeLocations locations;
};

constinit Mutex<LockRank::AgentMessages> message_mutex;
constinit Parker messenger_parker;
constinit std::atomic<bool> objects_may_have_died = false;
constinit std::atomic<bool> has_messenger = false;

std::vector<CodeMessage>& code_messages() {
  static auto* const messages = new std::vector<CodeMessage>;
  return *messages;
}

void deliver_code(Thread& thread) {
  std::vector<CodeMessage> messages;
  {
    const Locked locked(message_mutex);
    messages.swap(code_messages());
  }
  for (const CodeMessage& message : messages) {
    const Callback callback(thread);
    const Stopped stopped(thread);
    for (Env* env : Environments()) message.deliver_to(*env);
  }
}

// One thread at a time reports deaths, so that another can wait until all are reported. A callback may come back.
class [[nodiscard]] TurnToReportDeaths {
 public:
  TurnToReportDeaths(Thread& thread, bool waits) {
    const auto own = static_cast<uint32_t>(thread.os_id);
    for (uint32_t other = 0; !reporter.compare_exchange_strong(other, own); other = 0) {
      if (!waits || other == own) return;
      const Stopped stopped(thread);
      futex_wait(reporter, other);
    }
    is_taken_ = true;
  }
  ~TurnToReportDeaths() {
    if (!is_taken_) return;
    reporter = 0;
    futex_wake(reporter);
    if (objects_may_have_died) messenger_parker.unpark();
  }
  TurnToReportDeaths(const TurnToReportDeaths&) = delete;
  TurnToReportDeaths& operator=(const TurnToReportDeaths&) = delete;

  bool is_taken() const { return is_taken_; }

 private:
  static inline constinit std::atomic<uint32_t> reporter = 0;
  bool is_taken_ = false;
};

void deliver_deaths(Thread& thread, const TurnToReportDeaths& turn) {
  if (!turn.is_taken() || !objects_may_have_died.exchange(false)) return;
  for (Env* env : Environments()) {
    if (env->tags == nullptr) continue;
    const std::vector<jlong> tags = env->tags.load()->remove_dead();
    const jvmtiEventObjectFree function = env->callbacks.ObjectFree;
    if (function == nullptr || !wants_everywhere(*env, JVMTI_EVENT_OBJECT_FREE)) continue;
    const Callback callback(thread);
    const Stopped stopped(thread);
    for (const jlong tag : tags) function(env, tag);
  }
}

[[noreturn]] void run_messenger(Thread& thread) {
  for (;;) {
    deliver_code(thread);
    if (objects_may_have_died) deliver_deaths(thread, TurnToReportDeaths(thread, /*waits=*/false));
    const Stopped stopped(thread);
    messenger_parker.park();
  }
}

bool has_work_for_messenger() {
  bool has_tags = false;
  for (const Env* env : Environments()) has_tags |= env->tags != nullptr;
  return has_tags || is_observed(Notice::Code);
}

}  // namespace

void note_code(const Code& code, bool is_new) {
  if (code.method() == nullptr && !is_new) return;
  {
    const Locked locked(message_mutex);
    code_messages().emplace_back(code, is_new);
  }
  messenger_parker.unpark();
}

void note_end_of_pause() {
  objects_may_have_died = true;
  if (has_messenger) messenger_parker.unpark();
}

void wake_messenger() {
  if (phase != JVMTI_PHASE_LIVE || !has_work_for_messenger() || has_messenger.exchange(true)) return;
  if (!start_hidden_thread("JVMTI events", 8 * MiB, run_messenger)) {
    warn("Cannot start the thread of JVMTI's events. Those of code and of freed objects come late.");
  }
}

void deliver_messages(Thread& thread) {
  deliver_code(thread);
  deliver_deaths(thread, TurnToReportDeaths(thread, /*waits=*/true));
}

void collect_and_deliver(Thread& thread) {
  // It must not wait: the agent may hold a monitor that its callback on the other thread needs.
  const TurnToReportDeaths turn(thread, /*waits=*/false);
  heap::collect(thread, CollectionCause::DiagnosticCommand);
  deliver_deaths(thread, turn);
}

void report_existing_code(Thread& thread, Env& env, bool of_methods) {
  std::vector<CodeMessage> messages;
  at_safepoint(thread, "AgentEvents", [&](std::span<Thread* const> /*threads*/) {
    Code::for_each([&](const Code& code) {
      if ((code.method() != nullptr) == of_methods) messages.emplace_back(code, true);
    });
  });
  const Callback callback(thread);
  const Stopped stopped(thread);
  for (const CodeMessage& message : messages) message.deliver_to(env);
}

}  // namespace ijen::jvmti
