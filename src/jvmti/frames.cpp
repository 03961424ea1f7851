// Stack traces, and ending frames.
#include "jvmti/frames.h"

#include "classfile/descriptor.h"
#include "debugging/attention.h"
#include "debugging/diversions.h"
#include "jvmti/suspension.h"
#include "jvmti/thread_data.h"
#include "jvmti/types.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"

namespace ijen::jvmti {
namespace {

std::vector<jvmtiFrameInfo> frames_from(JavaFrame frame, size_t most) {
  std::vector<jvmtiFrameInfo> frames;
  for (; frame && frames.size() < most; frame = frame.caller())
    frames.push_back({id_of(frame.method()), location_of(frame)});
  return frames;
}

jint count_from(JavaFrame frame) {
  jint count = 0;
  for (; frame; frame = frame.caller()) ++count;
  return count;
}

Error get_stack_trace(Call& call, JavaThread target, jint start, jint most, jvmtiFrameInfo& buffer, jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return call.with_frames(target, [&](const ThreadView& view) {
    JavaFrame first;
    const jint depth = start < 0 ? count_from(top_frame_of(view)) + start : start;
    if (find_frame(view, depth, first) != kOk && start != 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    return give(count, std::ranges::copy(frames_from(first, most), &buffer).out - &buffer);
  });
}

// At a safepoint. The agent frees all of it at once.
void give_stacks(Call& call, std::span<const Handle<>> objects, jint most, jvmtiStackInfo*& out) {
  std::vector<std::vector<jvmtiFrameInfo>> stacks;
  size_t size = objects.size() * sizeof(jvmtiStackInfo);
  for (const Handle<> object : objects) {
    const std::optional<ThreadView> view = ThreadView::of(object);
    size += stacks.emplace_back(frames_from(view ? top_frame_of(*view) : JavaFrame(), most)).size() *
            sizeof(jvmtiFrameInfo);
  }
  out = static_cast<jvmtiStackInfo*>(allocate_zeroed(size));
  auto* next = reinterpret_cast<jvmtiFrameInfo*>(out + objects.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    out[i] = {nullptr, state_of_thread(objects[i]), next, static_cast<jint>(stacks[i].size())};
    call.give_object(out[i].thread, objects[i]);
    next = std::ranges::copy(stacks[i], next).out;
  }
}

Error get_all_stack_traces(Call& call, jint most, jvmtiStackInfo*& out, jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Handle<>> objects;
  at_safepoint(call.thread, "GetAllStackTraces", [&](std::span<Thread* const> threads) {
    for (const Thread* thread : threads) {
      if (is_alive(*thread)) objects.push_back(call.root(thread->java.object));
    }
    give_stacks(call, objects, most, out);
  });
  return give(count, objects.size());
}

Error get_listed_stack_traces(Call& call, jint count, const jthread& first, jint most, jvmtiStackInfo*& out) {
  if (count < 0 || most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Error fault = kOk;
  std::vector<Handle<>> objects;
  for (jthread given : std::span(&first, count)) objects.push_back(call.thread_from(given, fault));
  JVMTI_TRY(fault);
  at_safepoint(call.thread, "GetThreadListStackTraces",
               [&](std::span<Thread* const> /*threads*/) { give_stacks(call, objects, most, out); });
  return kOk;
}

Error get_frame_count(Call& call, JavaThread target, jint& count) {
  return call.with_frames(target, [&](const ThreadView& view) { return give(count, count_from(top_frame_of(view))); });
}

Error get_frame_location(Call& call, JavaThread target, jint depth, jmethodID& method, jlocation& location) {
  return call.with_frames(target, [&](const ThreadView& view) {
    JavaFrame frame;
    JVMTI_TRY(find_frame(view, depth, frame));
    method = id_of(frame.method());
    return give(location, location_of(frame));
  });
}

Error with_held_frame(Call& call, JavaThread target, jint depth,
                      FunctionRef<Error(const ThreadView&, const JavaFrame&)> work) {
  return call.with_world(target, [&](const ThreadView& view) {
    if (!is_held_still(call, view)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    JavaFrame frame;
    JVMTI_TRY(find_frame(view, depth, frame));
    return frame.method().is(acc::kNative) ? JVMTI_ERROR_OPAQUE_FRAME : work(view, frame);
  });
}

Error with_top_frame(Call& call, JavaThread target, FunctionRef<Error(Thread&, const JavaFrame&)> work) {
  return with_held_frame(call, target, 0, [&](const ThreadView& view, const JavaFrame& frame) {
    return can_change_top_frame(view) ? work(*view.os_thread(), frame) : JVMTI_ERROR_OPAQUE_FRAME;
  });
}

Error notify_frame_pop(Call& call, JavaThread target, jint depth) {
  return with_held_frame(call, target, depth, [&](const ThreadView& /*view*/, const JavaFrame& frame) {
    std::vector<int>& heights = thread_env(target, call.env).awaited_frames;
    // It has been an error since the JDK that brought ClearAllFramePops.
    if (known::jdk_version >= 25 && std::ranges::count(heights, count_from(frame)) != 0) return JVMTI_ERROR_DUPLICATE;
    heights.push_back(count_from(frame));
    debugging::ask_for_attention(frame);
    return kOk;
  });
}

Error clear_frame_pops(Call& call, JavaThread target) {
  return call.with_world(target, [&](const ThreadView& view) {
    if (!is_held_still(call, view)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    thread_env(target, call.env).awaited_frames.clear();
    return kOk;
  });
}

Error pop_frame(Call& call, JavaThread target) {
  return with_top_frame(call, target, [&](Thread& thread, const JavaFrame& frame) {
    if (!frame.caller()) return JVMTI_ERROR_NO_MORE_FRAMES;
    return debugging::ask_to_repeat_call(thread) ? kOk : JVMTI_ERROR_OPAQUE_FRAME;
  });
}

Value narrowed(BasicType type, Value value) {
  switch (type) {
    case BasicType::Boolean: return value.as<int32_t>() & 1;
    case BasicType::Byte: return value.as<int8_t>();
    case BasicType::Char: return value.as<uint16_t>();
    case BasicType::Short: return value.as<int16_t>();
    default: return value;
  }
}

Error force_return(Call& call, JavaThread target, BasicType type, Value number, Handle<> object) {
  return with_top_frame(call, target, [&](Thread& thread, const JavaFrame& frame) {
    const Method& method = frame.method();
    if (on_stack(method.info->result) != type || !can_hold(Parameters(method.descriptor().text()).result(), object))
      return JVMTI_ERROR_TYPE_MISMATCH;
    const Value result = type == BasicType::Reference ? Value(object.get()) : narrowed(method.info->result, number);
    return debugging::ask_to_return(thread, result) ? kOk : JVMTI_ERROR_OPAQUE_FRAME;
  });
}

template <class Number>
Error force_number(Call& call, JavaThread target, Number value) {
  return force_return(call, target, kTypeOf<Number>, value, nullptr);
}
Error force_object(Call& call, JavaThread target, Handle<> value) {
  return force_return(call, target, BasicType::Reference, {}, value);
}
Error force_void(Call& call, JavaThread target) { return force_return(call, target, BasicType::Void, {}, nullptr); }

}  // namespace

JavaFrame top_frame_of(const ThreadView& view) {
  JavaFrame top = view.newest();
  if (top && top.method().is(acc::kNative) && is_hidden_from_agents(top.method())) top = top.caller();
  if (!view.is_virtual()) return top;
  // The methods that start a virtual thread have the same mark as those that yield, but are shown.
  JavaFrame below = top;
  while (below && is_hidden_from_agents(below.method())) below = below.caller();
  return below ? below : top;
}

bool can_change_top_frame(const ThreadView& view) {
  return view.is_on_top() && !view.os_thread()->java.debug.is_switching &&
         !is_hidden_from_agents(view.newest().method());
}

bool is_held_still(const Call& call, const ThreadView& view) {
  return view.os_thread() == &call.thread || is_suspended(view.object());
}

Error find_frame(const ThreadView& view, jint depth, JavaFrame& frame) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (frame = top_frame_of(view); frame && depth > 0; --depth) frame = frame.caller();
  return frame ? kOk : JVMTI_ERROR_NO_MORE_FRAMES;
}

void bind_frames(Table& table) {
  bind<get_stack_trace>(table.GetStackTrace);
  bind<get_all_stack_traces>(table.GetAllStackTraces);
  bind<get_listed_stack_traces>(table.GetThreadListStackTraces);
  bind<get_frame_count>(table.GetFrameCount);
  bind<get_frame_location>(table.GetFrameLocation);
  bind<notify_frame_pop, Can::FramePopEvents>(table.NotifyFramePop);
  bind<clear_frame_pops, Can::FramePopEvents>(later_function<Error(jvmtiEnv*, jthread)>(table, kClearAllFramePops));
  bind<pop_frame, Can::PopFrame>(table.PopFrame);
  bind<force_object, Can::ForceEarlyReturn>(table.ForceEarlyReturnObject);
  bind<force_number<jint>, Can::ForceEarlyReturn>(table.ForceEarlyReturnInt);
  bind<force_number<jlong>, Can::ForceEarlyReturn>(table.ForceEarlyReturnLong);
  bind<force_number<jfloat>, Can::ForceEarlyReturn>(table.ForceEarlyReturnFloat);
  bind<force_number<jdouble>, Can::ForceEarlyReturn>(table.ForceEarlyReturnDouble);
  bind<force_void, Can::ForceEarlyReturn>(table.ForceEarlyReturnVoid);
}

}  // namespace ijen::jvmti
