// From what the VM reports to the events of JVMTI.
#include "object/observer.h"

#include "deoptimization/edits.h"
#include "jvmti/agents.h"
#include "jvmti/breakpoints.h"
#include "jvmti/events.h"
#include "jvmti/frame_events.h"
#include "jvmti/messenger.h"
#include "jvmti/native_names.h"
#include "jvmti/sampling.h"
#include "jvmti/switches.h"
#include "jvmti/thread_data.h"
#include "jvmti/transformers.h"

namespace ijen::jvmti {
namespace {

class AgentObserver final : public Observer {
  void transform(Thread& thread, ClassBytes& bytes) override {
    run_transformers(thread, bytes, nullptr, Transformers::All);
  }
  void note_transformed(Thread& thread, Class& klass, ClassBytes& bytes) override {
    adopt_transformed_class(thread, klass, bytes);
  }
  void class_loaded(Thread& thread, Class& klass) override {
    post(JVMTI_EVENT_CLASS_LOAD, &Callbacks::ClassLoad, thread, OwnThread(), mirror_of(klass));
  }
  void class_linked(Thread& thread, Class& klass) override {
    watch_field_users_in(thread, klass);
    post(JVMTI_EVENT_CLASS_PREPARE, &Callbacks::ClassPrepare, thread, OwnThread(), mirror_of(klass));
  }
  void forget_dead_classes() override {
    forget_breakpoints_of_dead_classes();
    forget_bytes_of_dead_classes();
  }

  void thread_started(Thread& thread) override {
    thread.java.debug.is_interpreted = needs_interpreting(thread);
    post(JVMTI_EVENT_THREAD_START, &Callbacks::ThreadStart, thread, OwnThread());
  }
  void thread_ending(Thread& thread) override {
    post(JVMTI_EVENT_THREAD_END, &Callbacks::ThreadEnd, thread, OwnThread());
    forget_exception_in_flight(thread);
    delete std::exchange(thread.java.debug.edits, nullptr);
    free_thread_data(thread);
  }
  void switching(Thread& thread, SwitchStep step) override { follow_switch(thread, step); }
  void forget_thread(Thread& thread) override { free_agent_thread(thread); }
  void vm_ending(Thread& thread) override { end_agents(thread); }
  void dump_requested(Thread& thread) override {
    const Callback callback(thread);
    const Stopped stopped(thread);
    post_plain(JVMTI_EVENT_DATA_DUMP_REQUEST, &Callbacks::DataDumpRequest);
  }

  void monitor(Thread& thread, MonitorStep step, Ref<> monitor, int64_t detail) override {
    HandleScope scope(thread);
    const Handle<> object = scope.root(monitor);
    switch (step) {
      case MonitorStep::Contended:
        return post(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, &Callbacks::MonitorContendedEnter, thread, OwnThread(),
                    object);
      case MonitorStep::Entered:
        return post(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, &Callbacks::MonitorContendedEntered, thread, OwnThread(),
                    object);
      case MonitorStep::Waiting:
        return post(JVMTI_EVENT_MONITOR_WAIT, &Callbacks::MonitorWait, thread, OwnThread(), object, detail);
      case MonitorStep::Waited:
        return post(JVMTI_EVENT_MONITOR_WAITED, &Callbacks::MonitorWaited, thread, OwnThread(), object, detail != 0);
    }
  }

  void pause(bool begins) override {
    if (begins) return post_plain(JVMTI_EVENT_GARBAGE_COLLECTION_START, &Callbacks::GarbageCollectionStart);
    post_plain(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, &Callbacks::GarbageCollectionFinish);
    note_end_of_pause();
  }

  void code_changed(const Code& code, bool is_new) override { note_code(code, is_new); }

  void exhausted(Thread& thread, std::string_view area) override {
    // The callback may itself run out.
    static thread_local constinit bool is_reporting = false;
    if (std::exchange(is_reporting, true)) return;
    jint kind = 0;
    if (area == "Java heap space") kind = JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;
    if (area.starts_with("unable to create native thread")) kind = JVMTI_RESOURCE_EXHAUSTED_THREADS;
    post(JVMTI_EVENT_RESOURCE_EXHAUSTED, &Callbacks::ResourceExhausted, thread,
         kind | JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR, nullptr, std::string(area).c_str());
    is_reporting = false;
  }

  Ref<> allocated(Thread& thread, Ref<> object) override { return report_new_object(thread, object); }

  void* find_native(const char* symbol) override { return find_in_agents(symbol); }
  std::vector<std::string> unwrapped_names(const Class& holder, std::string_view name) override {
    return names_without_prefixes(holder, name);
  }
  std::vector<std::string> wrapped_names(std::string_view name) override { return names_with_prefixes(name); }
  void* binding_native(Thread& thread, Method& method, void* function) override {
    for (Env* env : Environments()) {
      if (wants(*env, thread, JVMTI_EVENT_NATIVE_METHOD_BIND))
        post_to(*env, &Callbacks::NativeMethodBind, thread, OwnThread(), id_of(method), function, &function);
    }
    return function;
  }

  void exception_thrown(Thread& thread) override { report_throw(thread); }
  void exception_caught(Thread& thread, Bci handler) override { report_catch(thread, handler); }
  bool wants_catches() override { return is_wanted(JVMTI_EVENT_EXCEPTION_CATCH); }
  void forget_throw(Thread& thread) override { forget_exception_in_flight(thread); }
  void frame_entered(Thread& thread) override { report_entry(thread); }
  void before_instruction(Thread& thread) override { report_instruction(thread); }
  void frame_leaving(Thread& thread, const Value* result) override { report_exit(thread, result); }
  void frame_dropped(Thread& thread) override { stop_awaiting_frame(thread); }
  const uint8_t* stops_in(Method& method) override { return stop_map_of(method); }
  bool awaits_end_of_frame(Thread& thread) override { return is_frame_awaited(thread); }
};

constinit AgentObserver agent_observer;

}  // namespace

void start_observing() { observer = &agent_observer; }

}  // namespace ijen::jvmti
