// Throwable.backtrace is an int[] that holds the RecordedFrames. If some frame's class could be unloaded, it is instead
// an Object[] of that int[] and the mirrors of such classes.
#include "runtime/backtrace.h"

#include <algorithm>
#include <vector>

#include "base/flags.h"
#include "runtime/allocation.h"
#include "runtime/class_supplier.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"
#include "verify/null_message.h"

namespace ijen {
namespace {

constexpr size_t kIntsPerFrame = sizeof(RecordedFrame) / sizeof(int32_t);

// On the C++ stack, unless MaxJavaStackTraceDepth allows more than its default.
class FrameBuffer {
 public:
  void add(RecordedFrame frame) {
    if (size_ < kCapacity) [[likely]] {
      near_[size_] = frame;
    } else {
      if (far_.empty()) far_.assign(near_, near_ + kCapacity);
      far_.push_back(frame);
    }
    ++size_;
  }
  size_t size() const { return size_; }
  std::span<const RecordedFrame> frames() const { return {far_.empty() ? near_ : far_.data(), size_}; }

 private:
  static constexpr size_t kCapacity = 1024;

  RecordedFrame near_[kCapacity];
  std::vector<RecordedFrame> far_;
  size_t size_ = 0;
};

// It is shown all frames from the newest on, and keeps those that belong in a throwable's trace.
class TraceRecorder {
 public:
  explicit TraceRecorder(const Class& throwable) : throwable_(throwable) {}

  void add(Method& method, Bci bci) {
    if (stage_ != Stage::Recording && is_making_throwable(method)) return;
    const bool hidden = is_hidden_frame(method);
    if (!hidden && !is_full()) buffer_.add(RecordedFrame::of(method, bci, below_hidden_));
    below_hidden_ = hidden;
  }

  void add_from(JavaFrame frame) {
    for (; frame && !is_full(); frame = frame.caller()) add(frame.method(), frame.bci());
  }

  std::span<const RecordedFrame> frames() const { return buffer_.frames(); }

 private:
  enum class Stage : uint8_t { InFilling, InConstructors, Recording };

  bool is_full() const { return buffer_.size() >= limit_; }

  bool is_making_throwable(const Method& method) {
    const bool is_own = throwable_.is_subtype_of(*method.holder);
    const bool fills = method.name() == known::name_of(KnownMethod::Throwable_fillInStackTrace);
    if (stage_ == Stage::InFilling && is_own && fills) return true;
    stage_ = is_own && method.is_constructor() ? Stage::InConstructors : Stage::Recording;
    return stage_ == Stage::InConstructors;
  }

  const Class& throwable_;
  const size_t limit_ = flags.MaxJavaStackTraceDepth > 0 ? flags.MaxJavaStackTraceDepth : SIZE_MAX;
  FrameBuffer buffer_;
  Stage stage_ = Stage::InFilling;
  bool below_hidden_ = false;
};

// Shows enough of the frames' classes to keep them all alive: a class keeps its loader, and that its other classes.
template <class Visit>
void for_each_mortal_class(std::span<const RecordedFrame> frames, Visit visit) {
  const Loader* covered = nullptr;
  for (const RecordedFrame& frame : frames) {
    const Class& holder = *frame.method().holder;
    if (holder.has(trait::kHidden) || (holder.loader != covered && !class_supplier->is_built_in(*holder.loader)))
      visit(holder);
    covered = holder.loader;
  }
}

// The classes cannot die meanwhile, as the frames are still on this thread's stack.
Throws<Ref<>> make_backtrace(Thread& thread, std::span<const RecordedFrame> frames) {
  const auto length = static_cast<int32_t>(frames.size() * kIntsPerFrame);
  const auto numbers = TRY(new_primitive_array(thread, BasicType::Int, length)).as<IntArray>();
  std::memcpy(numbers->data(), frames.data(), frames.size_bytes());

  int32_t mortal_count = 0;
  for_each_mortal_class(frames, [&](const Class& /*klass*/) { ++mortal_count; });
  if (mortal_count == 0) return numbers;

  HandleScope scope(thread);
  const Handle<> rooted = scope.root(numbers);
  const Ref<ObjectArray> keeper = TRY(new_object_array(thread, KnownClass::Object, 1 + mortal_count));
  size_t next = 0;
  keeper->store(next++, rooted);
  for_each_mortal_class(frames, [&](const Class& klass) { keeper->store(next++, klass.mirror); });
  return keeper;
}

void set_backtrace(Thread& thread, Handle<> throwable, std::span<const RecordedFrame> frames) {
  const Ref<> backtrace = make_backtrace(thread, frames).take();
  if (!backtrace) thread.exception = nullptr;
  known::Throwable_backtrace.set(throwable, backtrace);
  known::Throwable_depth.set(throwable, backtrace ? static_cast<int32_t>(frames.size()) : 0);
  known::Throwable_stackTrace.set(throwable, nullptr);
}

}  // namespace

bool is_hidden_frame(const Method& method) {
  return (method.holder->has(trait::kHidden) || method.has_hint(hint::kHidden)) && !flags.ShowHiddenFrames;
}

void fill_in_stack_trace(Thread& thread, Handle<> throwable) {
  fill_in_deferred_trace(thread, throwable, {}, JavaFrame(thread.anchor));
}

void fill_in_deferred_trace(Thread& thread, Handle<> throwable, std::span<const RecordedFrame> inlined,
                            JavaFrame older) {
  TraceRecorder recorder(throwable->klass());
  for (const RecordedFrame& frame : inlined) recorder.add(frame.method(), frame.bci);
  recorder.add_from(older);
  set_backtrace(thread, throwable, recorder.frames());
}

void share_harmless_backtrace(Ref<> from, Ref<> to) {
  const Ref<> backtrace = known::Throwable_backtrace.get(from);
  if (!backtrace || backtrace->klass().kind == ClassKind::ObjectArray) return;
  known::Throwable_backtrace.set(to, backtrace);
  known::Throwable_depth.set(to, known::Throwable_depth.get(from));
}

std::span<const RecordedFrame> recorded_frames(Ref<> throwable) {
  return frames_in_backtrace(known::Throwable_backtrace.get(throwable));
}

std::span<const RecordedFrame> frames_in_backtrace(Ref<> backtrace) {
  if (!backtrace) return {};
  if (backtrace->klass().kind == ClassKind::ObjectArray) backtrace = backtrace.as<ObjectArray>()->at(0);
  const std::span<const int32_t> numbers = backtrace.as<IntArray>()->elements();
  return {reinterpret_cast<const RecordedFrame*>(numbers.data()), numbers.size() / kIntsPerFrame};
}

std::optional<std::string> null_pointer_text(Ref<> throwable) {
  const std::span<const RecordedFrame> frames = recorded_frames(throwable);
  if (!flags.ShowCodeDetailsInExceptionMessages || frames.empty() || frames[0].below_hidden) return std::nullopt;
  const Method& method = frames[0].method();
  if (method.is(acc::kNative)) return std::nullopt;
  return describe_null_pointer(method.file(), *method.info, frames[0].bci);
}

}  // namespace ijen
