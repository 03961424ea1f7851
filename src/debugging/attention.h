// How a debugger gets hold of frames, one at a time.
//
// In debuggable code each frame of the interpreter and of baseline code has a word that says whether it needs
// attention. The interpreter tests it before each instruction and calls attend(). Baseline code tests it wherever its
// thread may have been stopped, and hands the frame to the interpreter. Optimized code tests nothing: it is
// invalidated.
//
// A frame needs attention if its method is *watched*, for a breakpoint or a field; if its thread is *interpreted*, for
// steps or for the events of calls; or if something is to happen at its end. All other frames run at full speed.
#pragma once

#include <optional>

#include "classfile/bytecodes.h"
#include "code/attention_word.h"
#include "code/frame_layout.h"
#include "machine/resumption.h"
#include "object/observer.h"
#include "thread/stack_walk.h"

namespace ijen::debugging {

// Not of optimized code or a native method.
inline uint32_t& attention_of(const JavaFrame& frame) {
  return *reinterpret_cast<uint32_t*>(frame.base() + frame::kAttention);
}
inline bool needs_attention(const JavaFrame& frame) { return code_is_debuggable && attention_of(frame) != 0; }

// These are for a safepoint. attend() works out how much attention a frame really needs, so too much does no harm.
void ask_for_attention(const JavaFrame& frame);
void set_interpreted(Thread& thread, bool is_interpreted);
void watch_methods(std::span<Thread* const> threads, std::span<Method* const> methods);
void unwatch_method(Method& method);
// From now on every exception goes through the unwinder, which tells the observer.
void watch_exceptions();

// For the current thread, when frames come to the top of its stack that were frozen, or lay below a virtual thread.
void review_frames(Thread& thread, bool is_interpreted);

// For generated code.
void attend(Thread& thread, Resumption& resumption);
const void* interpreted_entry_of(Method& method);
Value run_native(Thread& thread, Method& method, Value* arguments);

// For the unwinder, at a frame that is not optimized. Gives nothing unless the debugger ends the frame instead.
std::optional<Resumption> divert_exception(Thread& thread, bool is_caught);

}  // namespace ijen::debugging
