// Stack traces: recorded cheaply when a throwable is made, and spelled out only if someone asks.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "object/class.h"
#include "thread/handle.h"
#include "thread/stack_walk.h"

namespace ijen {

// It does not keep the method's class alive. It has no constructor, so that a buffer of them costs nothing.
struct RecordedFrame {
  uint32_t method_bits;
  ShortBci bci;
  bool below_hidden;  // In a backtrace: the frame that it called is left out.

  static RecordedFrame of(Method& method, Bci bci, bool below_hidden = false) {
    return {Meta<Method>(&method).bits(), bci, below_hidden};
  }
  Method& method() const { return *Meta<Method>::from_bits(method_bits); }
};

// Whether stack traces leave out the method's frames.
bool is_hidden_frame(const Method& method);

// Throwable.fillInStackTrace: records the current thread's frames. If there is no room, it records nothing and leaves
// no exception pending.
void fill_in_stack_trace(Thread& thread, Handle<> throwable);
// The same for a throwable whose trace was put off. `inlined` were the newest frames then, above `older`.
void fill_in_deferred_trace(Thread& thread, Handle<> throwable, std::span<const RecordedFrame> inlined,
                            JavaFrame older);

// Gives one throwable the frames of another, unless they would keep a class from being unloaded.
void share_harmless_backtrace(Ref<> from, Ref<> to);

// What it recorded, newest first. Good as long as a Ref is; the throwable keeps the classes alive.
std::span<const RecordedFrame> recorded_frames(Ref<> throwable);
std::span<const RecordedFrame> frames_in_backtrace(Ref<> backtrace);

// What was null where a NullPointerException was made, if the bytecode there tells.
std::optional<std::string> null_pointer_text(Ref<> throwable);

}  // namespace ijen
