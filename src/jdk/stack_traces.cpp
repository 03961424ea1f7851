// The natives of Throwable, StackTraceElement and StackWalker.
#include "base/flags.h"
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/live_frames.h"
#include "jdk/trace_elements.h"
#include "journal/requests.h"
#include "linking/members/member_names.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

Ref<> record_stack(Thread& thread, Handle<> throwable) {
  fill_in_stack_trace(thread, throwable);
  if (&throwable->klass() == loaded_class(KnownClass::ClassNotFoundException)) note_class_not_found(thread, throwable);
  return throwable;
}

Throws<> describe_backtrace(Thread& thread, Handle<ObjectArray> elements, Handle<> throwable) {
  if (!elements || !throwable) return raise(thread, JavaError::NullPointer);
  const size_t depth = recorded_frames(throwable).size();
  if (depth != static_cast<size_t>(elements->length())) return raise(thread, JavaError::IndexOutOfBounds);
  for (size_t i = 0; i < depth; ++i) {
    HandleScope scope(thread);
    const Handle<> element = scope.root(elements->at(i));
    if (!element) return raise(thread, JavaError::NullPointer);
    TRY(describe_frame(thread, element, recorded_frames(throwable)[i]));
  }
  return {};
}

Throws<> describe_walked_frame(Thread& thread, Handle<> element, Handle<> frame_info) {
  Method& method = method_of_member_name(known::StackFrameInfo_memberName.get(frame_info));
  return describe_frame(thread, element, RecordedFrame::of(method, Bci{known::StackFrameInfo_bci.get(frame_info)}));
}

Throws<Ref<>> null_pointer_message(Thread& thread, Handle<> throwable) {
  const std::optional<std::string> message = null_pointer_text(throwable);
  if (!message) return nullptr;
  return new_string(thread, *message);
}

// The modes of StackStreamFactory.
constexpr int64_t kClassesOnly = 0x2, kFindsCaller = 0x4, kShowsHidden = 0x20, kWantsLocals = 0x100;

bool belongs_to_walker(const Class& holder) {
  const Class* walker = loaded_class(KnownClass::AbstractStackWalker);
  return &holder == loaded_class(KnownClass::StackWalker) || &holder == walker || holder.super == walker;
}

// Fills the next batch and moves `next` past it. Gives the index after the last one filled.
Throws<int32_t> fill_batch(Thread& thread, JavaFrame& next, int64_t mode, int32_t batch_size, int32_t start,
                           Handle<ObjectArray> frames) {
  if (!frames) return raise(thread, JavaError::NullPointer);
  if (start < 0 || batch_size > frames->length() - start) {
    return raise(thread, JavaError::IllegalArgument, "not enough space in buffers");
  }
  int32_t end = start;
  for (; next && end - start < batch_size; next = next.caller()) {
    Method& method = next.method();
    if ((mode & (kShowsHidden | kFindsCaller)) != kShowsHidden && is_hidden_frame(method)) continue;
    if ((mode & kClassesOnly) == 0) {
      const Ref<> info = frames->at(end);
      set_member_name(known::StackFrameInfo_memberName.get(info), method);
      known::StackFrameInfo_bci.set(info, next.bci());
      if ((mode & kWantsLocals) != 0) TRY(describe_live_frame(thread, make_handle(thread, info), next));
    } else if ((mode & kFindsCaller) != 0 && end == start && method.has_hint(hint::kCallerSensitive)) {
      return raise(thread, JavaError::UnsupportedOperation,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.source_name());
    } else {
      frames->store(end, method.holder->mirror);
    }
    ++end;
  }
  return end;
}

// The walk's place lives in this C++ frame. Java has its address, and stops using that when the upcall returns.
Throws<Ref<>> begin_walk(Thread& thread, Handle<> walker, int64_t mode, int32_t skipped, int32_t batch_size,
                         int32_t start, Handle<ObjectArray> frames) {
  JavaFrame next(thread.anchor);
  while (next && belongs_to_walker(*next.method().holder)) next = next.caller();
  for (int32_t i = 0; next && i < skipped; ++i) next = next.caller();
  const int32_t end = TRY(fill_batch(thread, next, mode, batch_size, start, frames));
  const auto place = reinterpret_cast<int64_t>(&next);
  return TRY(upcall(thread, KnownMethod::AbstractStackWalker_doStackWalk,
                    {walker, place, skipped, batch_size, start, end}))
      .ref();
}

Throws<int32_t> continue_walk(Thread& thread, Handle<> /*walker*/, int64_t mode, int64_t place, int32_t batch_size,
                              int32_t start, Handle<ObjectArray> frames) {
  return fill_batch(thread, *reinterpret_cast<JavaFrame*>(place), mode, batch_size, start, frames);
}

constexpr BuiltinRow kStackTraceNatives[] = {
    builtin<KnownMethod::Throwable_fillInStackTrace, record_stack>,
    builtin<KnownMethod::NullPointerException_getExtendedNPEMessage, null_pointer_message>,
    builtin<KnownMethod::StackTraceElement_initStackTraceElements, describe_backtrace>,
    builtin<KnownMethod::StackTraceElement_initStackTraceElement, describe_walked_frame>,
    builtin<KnownMethod::AbstractStackWalker_callStackWalk, begin_walk>,
    builtin<KnownMethod::AbstractStackWalker_fetchStackFrames, continue_walk>,
};

}  // namespace

BuiltinTable stack_trace_natives() { return kStackTraceNatives; }

EXPORT(JVM_FillInStackTrace, fill_in_stack_trace, 1)
EXPORT(JVM_GetExtendedNPEMessage, null_pointer_message, 1)
EXPORT(JVM_InitStackTraceElementArray, describe_backtrace, 2)
EXPORT(JVM_InitStackTraceElement, describe_walked_frame, 2)
EXPORT(JVM_CallStackWalk, begin_walk, 6)
EXPORT(JVM_MoreStackWalk, continue_walk, 6)

}  // namespace ijen
