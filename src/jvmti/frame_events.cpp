#include "jvmti/frame_events.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "code/frame_layout.h"
#include "debugging/diversions.h"
#include "jvmti/breakpoints.h"
#include "jvmti/events.h"
#include "jvmti/frames.h"
#include "jvmti/thread_data.h"
#include "loading/resolve.h"
#include "runtime/virtual_threads.h"
#include "thread/root_table.h"

namespace ijen::jvmti {
namespace {

struct Catcher {
  jmethodID method = nullptr;
  jlocation handler = 0;
};

// A class that cannot be resolved catches nothing here. The unwinder will meet that failure itself.
bool handler_takes(Thread& thread, const Method& method, PoolIndex type, Handle<> exception) {
  if (type == PoolIndex::None) return true;
  const Class* caught = resolve_class(thread, ConstantPool(method), type).take();
  thread.exception = nullptr;
  return caught != nullptr && exception->klass().is_subtype_of(*caught);
}

Catcher find_catcher(Thread& thread, Handle<> exception) {
  for (const JavaFrame& frame : JavaStack(thread)) {
    Method& method = frame.method();
    for (int i = 0; i < method.file().handler_count(*method.info); ++i) {
      const ExceptionHandler handler = method.file().handler(*method.info, i);
      if (frame.bci() >= handler.start && frame.bci() < handler.end &&
          handler_takes(thread, method, handler.catch_type, exception))
        return {id_of(method), handler.handler};
    }
  }
  return {};
}

void report_field_use(Thread& thread, const JavaFrame& frame, Instruction instruction) {
  Method& method = frame.method();
  const Op op = instruction.op();
  const bool is_put = op == Op::putfield || op == Op::putstatic;
  const bool is_static = op == Op::getstatic || op == Op::putstatic;
  if (!may_be_watched_field(method.file().member(instruction.pool_index()))) return;
  Field* field = resolve_field(thread, ConstantPool(method), instruction.pool_index()).take();
  thread.exception = nullptr;  // The instruction will meet it again.
  if (field == nullptr || field->is_static() != is_static) return;

  HandleScope scope(thread);
  const int value_slots = is_put ? slot_count(field->type()) : 0;
  const FrameSlot value_slot = frame::operand_slot(*method.info, debugging::operand_depth(frame) - value_slots);
  const Handle<> object = scope.root(field->is_static() ? nullptr : frame.local(value_slot - 1).ref());
  if (!field->is_static() && !object) return;
  report_field_event(thread, *field, object, is_put ? std::optional(frame.local(value_slot)) : std::nullopt);
}

// Null unless the environment awaits some frame of the thread.
std::vector<int>* awaited_frames_of(const Thread& thread, const Env& env) {
  // During a switch, the current thread may not be the one whose frames are the newest.
  if (is_virtual(thread.java.current) != (entry_of_virtual_thread(thread) != nullptr)) return nullptr;
  ThreadEnv* own = find_thread_env(thread.java.current, env);
  return own != nullptr && !own->awaited_frames.empty() ? &own->awaited_frames : nullptr;
}

bool take_awaited_frame(Thread& thread, const Env& env) {
  std::vector<int>* heights = awaited_frames_of(thread, env);
  return heights != nullptr && std::erase(*heights, debugging::frame_count(thread)) != 0;
}

}  // namespace

void report_entry(Thread& thread) {
  if (is_wanted(JVMTI_EVENT_METHOD_ENTRY) && !is_hidden_from_agents(JavaFrame(thread.anchor).method()))
    post(JVMTI_EVENT_METHOD_ENTRY, &Callbacks::MethodEntry, thread, OwnThread(),
         id_of(JavaFrame(thread.anchor).method()));
}

void report_instruction(Thread& thread) {
  const JavaFrame frame(thread.anchor);
  Method& method = frame.method();
  const Instruction instruction(method.code().data(), frame.bci());
  if (thread.java.debug.is_interpreted && thread.java.debug.unseen_depth == 0 && !is_hidden_from_agents(method))
    post(JVMTI_EVENT_SINGLE_STEP, &Callbacks::SingleStep, thread, OwnThread(), id_of(method), instruction.bci());
  if (!method.current().has_mark(Method::kWatched)) return;
  for (Env* env : Environments()) {
    if (has_breakpoint(*env, method, instruction.bci()) && wants(*env, thread, JVMTI_EVENT_BREAKPOINT) &&
        !debugging::is_diverted(thread))
      post_to(*env, &Callbacks::Breakpoint, thread, OwnThread(), id_of(method), instruction.bci());
  }
  if (is_field_instruction(instruction.op()) && !debugging::is_diverted(thread))
    report_field_use(thread, frame, instruction);
}

void report_field_event(Thread& thread, Field& field, Handle<> object, std::optional<Value> stored) {
  const JavaFrame frame(thread.anchor);
  jmethodID method = id_of(frame.method());
  const jlocation location = event_location_of(frame);
  HandleScope scope(thread);
  const TypedValue value(scope, field.type(), stored.value_or(Value()));
  const jvmtiEvent event = stored ? JVMTI_EVENT_FIELD_MODIFICATION : JVMTI_EVENT_FIELD_ACCESS;
  for (Env* env : Environments()) {
    if (!wants(*env, thread, event) || !is_watched_by(*env, field, event)) continue;
    auto post_with = [&](auto which, auto... more) {
      post_to(*env, which, thread, OwnThread(), method, location, mirror_of(*field.holder), object, id_of(field),
              more...);
    };
    if (stored) {
      post_with(&Callbacks::FieldModification, descriptor_letter(field.type()), value);
    } else {
      post_with(&Callbacks::FieldAccess);
    }
  }
}

void report_exit(Thread& thread, const Value* result) {
  Method& method = JavaFrame(thread.anchor).method();
  HandleScope scope(thread);
  const TypedValue value(scope, method.info->result, result != nullptr ? *result : Value());
  if (!is_hidden_from_agents(method))
    post(JVMTI_EVENT_METHOD_EXIT, &Callbacks::MethodExit, thread, OwnThread(), id_of(method), result == nullptr, value);
  for (Env* env : Environments()) {
    if (take_awaited_frame(thread, *env) && wants(*env, thread, JVMTI_EVENT_FRAME_POP))
      post_to(*env, &Callbacks::FramePop, thread, OwnThread(), id_of(method), result == nullptr);
  }
}

void report_throw(Thread& thread) {
  if (!is_wanted(JVMTI_EVENT_EXCEPTION) || phase != JVMTI_PHASE_LIVE || !thread.java.object) return;
  AgentThread& state = agent_thread(thread);
  if (state.exception_in_flight != nullptr && barrier::peek_weak(state.exception_in_flight) == thread.exception) return;
  // With no stack left, each call that the agent made would throw again.
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread.stack.limit - ThreadStack::kSlack / 2) return;
  HandleScope scope(thread);
  const Handle<> exception = scope.root(thread.take_exception());
  const JavaFrame frame(thread.anchor);
  const Catcher catcher = find_catcher(thread, exception);
  post(JVMTI_EVENT_EXCEPTION, &Callbacks::Exception, thread, OwnThread(), id_of(frame.method()),
       event_location_of(frame), exception, catcher.method, catcher.handler);
  // Only now, as the agent may have thrown and caught others.
  forget_exception_in_flight(thread);
  state.exception_in_flight = weak_roots().add(thread.exception = exception);
}

void report_catch(Thread& thread, Bci handler) {
  forget_exception_in_flight(thread);
  if (!is_wanted(JVMTI_EVENT_EXCEPTION_CATCH) || debugging::is_diverted(thread)) return;
  HandleScope scope(thread);
  post(JVMTI_EVENT_EXCEPTION_CATCH, &Callbacks::ExceptionCatch, thread, OwnThread(),
       id_of(JavaFrame(thread.anchor).method()), handler, scope.root(thread.exception));
}

void forget_exception_in_flight(Thread& thread) {
  if (thread.java.debug.agents != nullptr && thread.java.debug.agents->exception_in_flight != nullptr)
    weak_roots().remove(std::exchange(thread.java.debug.agents->exception_in_flight, nullptr));
}

bool is_frame_awaited(Thread& thread) {
  for (const Env* env : Environments()) {
    const std::vector<int>* heights = awaited_frames_of(thread, *env);
    if (heights != nullptr && std::ranges::count(*heights, debugging::frame_count(thread)) != 0) return true;
  }
  return false;
}

void stop_awaiting_frame(Thread& thread) {
  forget_exception_in_flight(thread);
  for (const Env* env : Environments()) take_awaited_frame(thread, *env);
}

}  // namespace ijen::jvmti
