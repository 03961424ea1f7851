// Local variables.
#include "debugging/locals.h"

#include "jvmti/frames.h"
#include "jvmti/types.h"

namespace ijen::jvmti {
namespace {

// Whatever the table of variables says, the collector goes by the frame's map.
bool agrees_with_frame(const JavaFrame& frame, FrameSlot local, BasicType type) {
  return frame.method().is(acc::kNative) || holds_reference(frame, local) == (type == BasicType::Reference);
}

// For a slot that no table describes.
Error check_unnamed_local(const JavaFrame& frame, FrameSlot local, BasicType type) {
  const Method& method = frame.method();
  const ClassFile& file = method.file();
  if (local >= method.info->argument_slots &&
      file.find_attribute(file.code_attributes(*method.info), "LocalVariableTable"))
    return JVMTI_ERROR_INVALID_SLOT;
  const bool is_set = is_wide(type) ? debugging::holds_wide_value(frame, local) : debugging::holds_value(frame, local);
  if (!is_set) return JVMTI_ERROR_INVALID_SLOT;
  return agrees_with_frame(frame, local, type) ? kOk : JVMTI_ERROR_TYPE_MISMATCH;
}

Error check_local(const JavaFrame& frame, FrameSlot local, BasicType type) {
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return JVMTI_ERROR_OPAQUE_FRAME;
  if (local < 0 || local > method.info->max_locals - slot_count(type)) return JVMTI_ERROR_INVALID_SLOT;
  const std::optional<Name> declared = type_of_local(method, frame.bci(), local);
  if (!declared) return check_unnamed_local(frame, local, type);
  return declared->empty() || on_stack(basic_type_of(declared->text()[0])) == type ? kOk : JVMTI_ERROR_TYPE_MISMATCH;
}

// Until JDK 20 the thread did not have to be suspended.
Error find_frame_with_locals(const Call& call, const ThreadView& view, jint depth, JavaFrame& frame) {
  if (depth >= 0 && known::jdk_version >= 20 && !is_held_still(call, view)) return JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  return find_frame(view, depth, frame);
}

// Stands for the receiver, which a native method has too.
constexpr FrameSlot kReceiver{-1};

Error read_value(Call& call, JavaThread target, jint depth, FrameSlot local, BasicType type, Value& value) {
  const FrameSlot slot = local == kReceiver ? FrameSlot{0} : local;
  HandleScope handles(call.thread);
  std::optional<debugging::LocalReading> reading;
  JavaFrame frame;
  JVMTI_TRY(call.with_frames(target, [&](const ThreadView& view) {
    JVMTI_TRY(find_frame_with_locals(call, view, depth, frame));
    if (local < 0 && frame.method().is_static()) return JVMTI_ERROR_INVALID_SLOT;
    if (local >= 0 || !frame.method().is(acc::kNative)) JVMTI_TRY(check_local(frame, slot, type));
    // Some compilers declare a variable before it is set. It reads as zero, or a debugger would show none of the
    // frame's.
    if (!agrees_with_frame(frame, slot, type)) return kOk;
    reading.emplace(handles, view.os_thread(), frame, slot);
    return !reading->awaits_objects() || is_held_still(call, view) ? kOk : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  }));
  if (!reading) return give(value, Value());
  if (reading->awaits_objects()) {
    if (!reading->make_objects(call.thread).ok()) return JVMTI_ERROR_OUT_OF_MEMORY;
    JVMTI_TRY(call.with_world(target, [&](const ThreadView& view) {
      JVMTI_TRY(find_frame(view, depth, frame));
      return reading->keep_objects(view.os_thread(), frame) ? kOk : JVMTI_ERROR_OPAQUE_FRAME;
    }));
  }
  return give(value, reading->value());
}

template <class Number>
Error get_number(Call& call, JavaThread target, jint depth, jint local, Number& out) {
  if (local < 0) return JVMTI_ERROR_INVALID_SLOT;
  Value value;
  JVMTI_TRY(read_value(call, target, depth, FrameSlot{local}, kTypeOf<Number>, value));
  return give(out, value.as<Number>());
}

Error get_reference(Call& call, JavaThread target, jint depth, FrameSlot local, jobject& out) {
  Value value;
  JVMTI_TRY(read_value(call, target, depth, local, BasicType::Reference, value));
  return call.give_object(out, value.ref());
}

Error get_object(Call& call, JavaThread target, jint depth, jint local, jobject& out) {
  return local < 0 ? JVMTI_ERROR_INVALID_SLOT : get_reference(call, target, depth, FrameSlot{local}, out);
}
Error get_receiver(Call& call, JavaThread target, jint depth, jobject& out) {
  return get_reference(call, target, depth, kReceiver, out);
}

Error set_local(Call& call, JavaThread target, jint depth, FrameSlot local, BasicType type, Value number,
                Handle<> object) {
  return call.with_world(target, [&](const ThreadView& view) {
    JavaFrame frame;
    JVMTI_TRY(find_frame_with_locals(call, view, depth, frame));
    // A virtual thread's other frames may be frozen before they would run.
    if (view.is_virtual() && (depth != 0 || !can_change_top_frame(view))) return JVMTI_ERROR_OPAQUE_FRAME;
    JVMTI_TRY(check_local(frame, local, type));
    const std::optional<Name> declared = type_of_local(frame.method(), frame.bci(), local);
    if (!agrees_with_frame(frame, local, type) || (declared && !can_hold(declared->text(), object)))
      return JVMTI_ERROR_TYPE_MISMATCH;
    debugging::write_local(*view.os_thread(), frame, local,
                           type == BasicType::Reference ? Value(object.get()) : number);
    return kOk;
  });
}

template <class Number>
Error set_number(Call& call, JavaThread target, jint depth, jint local, Number value) {
  return set_local(call, target, depth, FrameSlot{local}, kTypeOf<Number>, value, nullptr);
}
Error set_object(Call& call, JavaThread target, jint depth, jint local, Handle<> value) {
  return set_local(call, target, depth, FrameSlot{local}, BasicType::Reference, {}, value);
}

}  // namespace

void bind_locals(Table& table) {
  bind<get_object, Can::AccessLocals>(table.GetLocalObject);
  bind<get_receiver, Can::AccessLocals>(table.GetLocalInstance);
  bind<get_number<jint>, Can::AccessLocals>(table.GetLocalInt);
  bind<get_number<jlong>, Can::AccessLocals>(table.GetLocalLong);
  bind<get_number<jfloat>, Can::AccessLocals>(table.GetLocalFloat);
  bind<get_number<jdouble>, Can::AccessLocals>(table.GetLocalDouble);
  bind<set_object, Can::AccessLocals>(table.SetLocalObject);
  bind<set_number<jint>, Can::AccessLocals>(table.SetLocalInt);
  bind<set_number<jlong>, Can::AccessLocals>(table.SetLocalLong);
  bind<set_number<jfloat>, Can::AccessLocals>(table.SetLocalFloat);
  bind<set_number<jdouble>, Can::AccessLocals>(table.SetLocalDouble);
}

}  // namespace ijen::jvmti
