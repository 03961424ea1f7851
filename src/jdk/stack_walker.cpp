// The natives of StackWalker.
//
// The JDK hands the VM an array, and the VM fills it with a batch of frames. The first batch comes with an upcall, in
// which the program's function runs and asks for more.
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/live_frames.h"
#include "jdk/trace_elements.h"
#include "linking/members/member_names.h"
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "thread/continuation_entry.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

// The modes of StackStreamFactory.
constexpr int64_t kClassesOnly = 0x2, kFindsCaller = 0x4, kShowsHidden = 0x20, kWantsLocals = 0x100;

// From JDK 25 on, every mode gets objects for its frames, and a batch is given by the buffer's size and a count.
bool has_frame_objects_only() { return known::has(KnownClass::ClassFrameInfo); }

// It lives in the C++ frame that makes the upcall. Java has its address, and stops using that when the upcall returns.
struct Walk {
  JavaFrame next;
  Handle<> last_scope;  // The walk ends with the oldest frame of the innermost continuation of this scope.
  // The continuation that the next frame belongs to: one that runs on this thread, or else one that is unmounted.
  const ContinuationEntry* entry = nullptr;
  Handle<> unmounted;

  Ref<> scope_of_next() const {
    const Ref<> continuation = entry != nullptr ? Ref<>(entry->continuation()) : unmounted.get();
    return continuation ? known::Continuation_scope.get(continuation) : nullptr;
  }

  void advance() {
    next = next.caller();
    if (entry == nullptr || !next || next.is_frozen() || next.base() < entry->base()) return;
    if (scope_of_next() == last_scope.get()) next = JavaFrame();
    entry = entry->outer;
  }
};

struct Batch {
  int64_t mode;
  int32_t start;
  int32_t most;
  Handle<ObjectArray> frames;
};

bool belongs_to_walker(const Class& holder) {
  const Class* walker = loaded_class(KnownClass::AbstractStackWalker);
  return &holder == loaded_class(KnownClass::StackWalker) || &holder == walker || holder.super == walker;
}

Method& method_of_frame_info(Ref<> info) {
  if (!has_frame_objects_only()) return method_of_member_name(known::StackFrameInfo_memberName.get(info));
  return *Meta<Method>::from_bits(
      known::ResolvedMethodName_target.get(known::ClassFrameInfo_classOrMemberName.get(info)));
}

Throws<> name_class_or_method(Thread& thread, Handle<> info, Method& method, bool class_only) {
  constexpr int32_t kHiddenMember = 0x40'0000;
  Ref<> named = method.holder->mirror;
  if (!class_only) {
    named = TRY(new_instance(thread, KnownClass::ResolvedMethodName));
    known::ResolvedMethodName_vmholder.set(named, method.holder->mirror);
    known::ResolvedMethodName_target.set(named, Meta(&method).bits());
  }
  known::ClassFrameInfo_classOrMemberName.set(info, named);
  const int32_t member_flags = member_flags_of(method) | (is_hidden_frame(method) ? kHiddenMember : 0);
  known::ClassFrameInfo_flags.set(info, known::ClassFrameInfo_flags.get(info) | member_flags);
  return {};
}

Throws<> show_frame(Thread& thread, const Walk& walk, const Batch& batch, int32_t index) {
  Method& method = walk.next.method();
  const bool class_only = (batch.mode & kClassesOnly) != 0;
  if (class_only && !has_frame_objects_only()) {
    if ((batch.mode & kFindsCaller) != 0 && index == batch.start && method.has_hint(hint::kCallerSensitive)) {
      return raise(thread, JavaError::UnsupportedOperation,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.source_name());
    }
    batch.frames->store(index, method.holder->mirror);
    return {};
  }

  HandleScope scope(thread);
  const Handle<> info = scope.root(batch.frames->at(index));
  if (has_frame_objects_only()) {
    TRY(name_class_or_method(thread, info, method, class_only));
  } else {
    set_member_name(known::StackFrameInfo_memberName.get(info), method);
  }
  if (class_only) return {};
  known::StackFrameInfo_bci.set(info, walk.next.bci());
  if (known::has(KnownFieldId::StackFrameInfo_contScope))
    known::StackFrameInfo_contScope.set(info, walk.scope_of_next());
  if ((batch.mode & kWantsLocals) != 0) TRY(describe_live_frame(thread, info, walk.next));
  return {};
}

// Gives the number of frames.
Throws<int32_t> fill_batch(Thread& thread, Walk& walk, const Batch& batch) {
  if (!batch.frames) return raise(thread, JavaError::NullPointer);
  if (batch.start < 0 || batch.most > batch.frames->length() - batch.start) {
    return raise(thread, JavaError::IllegalArgument, "not enough space in buffers");
  }
  const bool shows_hidden = (batch.mode & (kShowsHidden | kFindsCaller)) == kShowsHidden;
  int32_t count = 0;
  for (; walk.next && count < batch.most; walk.advance()) {
    if (!shows_hidden && is_hidden_frame(walk.next.method())) continue;
    TRY(show_frame(thread, walk, batch, batch.start + count));
    ++count;
  }
  return count;
}

// The JDK has marked the continuation as mounted, so no thread can run it meanwhile.
void walk_unmounted(Walk& walk) {
  walk.entry = nullptr;
  walk.next = JavaFrame::of_unmounted(walk.unmounted);
}

Batch batch_of(int64_t mode, int32_t size, int32_t start, Handle<ObjectArray> frames) {
  return {mode, start, has_frame_objects_only() ? size - start : size, frames};
}

Throws<Ref<>> begin_walk(Thread& thread, Handle<> walker, int64_t mode, int32_t skipped, Handle<> scope,
                         Handle<> continuation, int32_t size, int32_t start, Handle<ObjectArray> frames) {
  Walk walk{JavaFrame(thread.anchor), scope, thread.java.continuation, make_handle(thread, continuation.get())};
  if (continuation) walk_unmounted(walk);
  while (walk.next && belongs_to_walker(*walk.next.method().holder)) walk.advance();
  for (int32_t i = 0; walk.next && i < skipped; ++i) walk.advance();
  const int32_t count = TRY(fill_batch(thread, walk, batch_of(mode, size, start, frames)));

  const auto address = reinterpret_cast<int64_t>(&walk);
  return TRY(upcall(thread, KnownMethod::AbstractStackWalker_doStackWalk,
                    {walker, address, skipped, has_frame_objects_only() ? count : size, start, start + count}))
      .ref();
}

Throws<Ref<>> begin_walk_17(Thread& thread, Handle<> walker, int64_t mode, int32_t skipped, int32_t size, int32_t start,
                            Handle<ObjectArray> frames) {
  return begin_walk(thread, walker, mode, skipped, nullptr, nullptr, size, start, frames);
}

Throws<Ref<>> begin_walk_25(Thread& thread, Handle<> walker, int32_t mode, int32_t skipped, Handle<> scope,
                            Handle<> continuation, int32_t size, int32_t start, Handle<ObjectArray> frames) {
  return begin_walk(thread, walker, mode, skipped, scope, continuation, size, start, frames);
}

// Gives the index after the last frame.
Throws<int32_t> continue_walk_17(Thread& thread, Handle<> /*walker*/, int64_t mode, int64_t address, int32_t size,
                                 int32_t start, Handle<ObjectArray> frames) {
  return start + TRY(fill_batch(thread, *reinterpret_cast<Walk*>(address), batch_of(mode, size, start, frames)));
}

Throws<int32_t> continue_walk_25(Thread& thread, Handle<> /*walker*/, int32_t mode, int64_t address,
                                 int32_t /*last_count*/, int32_t size, int32_t start, Handle<ObjectArray> frames) {
  return fill_batch(thread, *reinterpret_cast<Walk*>(address), batch_of(mode, size, start, frames));
}

// At the end of a continuation that has yielded together with its parent.
void walk_continuation(Thread& /*thread*/, Handle<> /*walker*/, int64_t address, Handle<ObjectArray> /*frames*/,
                       Handle<> continuation) {
  Walk& walk = *reinterpret_cast<Walk*>(address);
  walk.unmounted.set(continuation);
  walk_unmounted(walk);
}

Throws<> describe_walked_frame(Thread& thread, Handle<> element, Handle<> info) {
  const Bci bci{known::StackFrameInfo_bci.get(info)};
  return describe_frame(thread, element, RecordedFrame::of(method_of_frame_info(info), bci));
}

Throws<> expand_frame_info(Thread& thread, Handle<> info) {
  const Method& method = method_of_frame_info(info);
  const Ref<> name = TRY(intern(thread, method.name().text()));
  known::StackFrameInfo_name.set(info, name);
  if (known::StackFrameInfo_type.get(info)) return {};
  const Ref<> descriptor = TRY(new_string(thread, method.descriptor().text()));
  known::StackFrameInfo_type.set(info, descriptor);
  return {};
}

constexpr BuiltinRow kStackWalkerNatives[] = {
    builtin<KnownMethod::AbstractStackWalker_callStackWalk_17, begin_walk_17>,
    builtin<KnownMethod::AbstractStackWalker_callStackWalk_21, begin_walk>,
    builtin<KnownMethod::AbstractStackWalker_callStackWalk_25, begin_walk_25>,
    builtin<KnownMethod::AbstractStackWalker_fetchStackFrames_17, continue_walk_17>,
    builtin<KnownMethod::AbstractStackWalker_fetchStackFrames_25, continue_walk_25>,
    builtin<KnownMethod::AbstractStackWalker_setContinuation, walk_continuation>,
    builtin<KnownMethod::StackTraceElement_initStackTraceElement, describe_walked_frame>,
    builtin<KnownMethod::StackFrameInfo_expandStackFrameInfo, expand_frame_info>,
};

}  // namespace

BuiltinTable stack_walker_natives() { return kStackWalkerNatives; }

EXPORT(JVM_InitStackTraceElement, describe_walked_frame, 2)
EXPORT(JVM_ExpandStackFrameInfo, expand_frame_info, 1)
EXPORT(JVM_SetStackWalkContinuation, walk_continuation, 4)

// These two have other parameters in each JDK. Only the natives above would call them, and those are built in.
IJEN_EXPORT void JVM_CallStackWalk() { fatal("JVM_CallStackWalk is only for the JDK's own StackWalker"); }
IJEN_EXPORT void JVM_MoreStackWalk() { fatal("JVM_MoreStackWalk is only for the JDK's own StackWalker"); }

}  // namespace ijen
