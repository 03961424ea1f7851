#include "execution/unwind.h"

#include <optional>

#include "code/code.h"
#include "code/frame_layout.h"
#include "debugging/attention.h"
#include "deoptimization/deoptimize.h"
#include "loading/resolve.h"
#include "machine/stubs.h"
#include "object/observer.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/threads.h"
#include "thread/stack_walk.h"
#include "tiering/policy.h"

namespace ijen {
namespace {

// On failure, the error takes the place of the pending exception.
Throws<bool> catches(Thread& thread, ConstantPool pool, PoolIndex type) {
  if (type == PoolIndex::None) return true;
  const Class* caught = pool.slot(type).klass.resolved.acquire();
  if (caught == nullptr) {
    HandleScope scope(thread);
    const Handle<> exception = scope.root(thread.take_exception());
    caught = TRY(resolve_class(thread, pool, type));
    thread.exception = exception;
  }
  return thread.exception->klass().is_subtype_of(*caught);
}

// If resolving a handler's class fails, the search starts again as if that handler had thrown the error.
std::optional<Bci> find_handler(Thread& thread, const JavaFrame& frame) {
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return std::nullopt;
  const ClassFile& file = method.file();
  const int count = file.handler_count(*method.info);
  if (count == 0) return std::nullopt;
  Bci bci = frame.bci();
  int failures = 0;
  int next = 0;
  // Handlers may cover one another, so the failures need a bound.
  while (next < count && failures <= count) {
    const ExceptionHandler handler = file.handler(*method.info, next);
    ++next;
    if (bci < handler.start || bci >= handler.end) continue;
    Throws<bool> is_caught = catches(thread, ConstantPool(method), handler.catch_type);
    if (!is_caught.ok()) {
      ++failures;
      bci = handler.handler;
      next = 0;
    } else if (is_caught.take()) {
      return handler.handler;
    }
  }
  return std::nullopt;
}

Resumption enter_handler(Thread& thread, const JavaFrame& frame, Bci handler) {
  const Method& method = frame.method();
  uint8_t* base = frame.base();
  const FrameSlot operands = frame::operand_slot(*method.info, 0);
  store_unaligned(base + frame::slot_offset(operands), Value(thread.take_exception()));
  const void* stack_pointer = base - frame::size_of(*method.info);
  if (frame.is_compiled()) return {base, stack_pointer, frame.code().entry_at(handler)};
  store_unaligned(base + frame::kBytecode, method.code().data() + handler);
  store_unaligned(base + frame::kFreeSlot, frame::slot_offset(operands + 1));
  return {base, stack_pointer, shared_entries.interpreter_resume};
}

// It resolves nothing, so a handler whose class is not resolved yet may catch anything.
std::optional<Bci> possible_handler(const Method& method, Bci bci, const Class& thrown) {
  const ClassFile& file = method.file();
  for (int i = 0; i < file.handler_count(*method.info); ++i) {
    const ExceptionHandler handler = file.handler(*method.info, i);
    if (bci < handler.start || bci >= handler.end) continue;
    if (handler.catch_type == PoolIndex::None) return handler.handler;
    const Class* caught = method.version().slot(handler.catch_type).klass.resolved.acquire();
    if (caught == nullptr || thrown.is_subtype_of(*caught)) return handler.handler;
  }
  return std::nullopt;
}

bool may_catch(const OptimizedInfo& info, const OptimizedSite& site, const Class& thrown) {
  for (int32_t number = site.scope; number != InlineScope::kNone; number = info.scopes[number].caller) {
    if (possible_handler(*info.scopes[number].method, info.scopes[number].bci, thrown)) return true;
  }
  return false;
}

// This and the next give nothing if the exception passes through the frame, whose monitors they have then released.
// Handlers that optimized code lacks are left to the interpreter.
std::optional<Resumption> catch_in_optimized(Thread& thread, const JavaFrame& frame) {
  const Code& code = frame.code();
  const OptimizedInfo& info = *code.optimized_info();
  const OptimizedSite& site = *frame.optimized_site();
  // A debugger may be waiting for the frame to end.
  if (code_is_debuggable && info.state == OptimizedInfo::State::Invalid) return deoptimize(thread);
  const bool is_watched = is_observed(Notice::Exceptions);
  const bool has_landing = site.landing_offset != 0 && info.state != OptimizedInfo::State::Invalid;
  if (has_landing && !(is_watched && observer->wants_catches())) {
    // The landing throws it on if no handler takes it, and that is no new throw.
    if (is_watched && may_catch(info, site, thread.exception->klass())) observer->forget_throw(thread);
    return Resumption{frame.base(), frame.base() - info.frame_size, code.start() + site.landing_offset,
                      thread.take_exception()};
  }
  for (int32_t number = site.scope; number != InlineScope::kNone; number = info.scopes[number].caller) {
    const InlineScope& scope = info.scopes[number];
    const std::optional<Bci> handler = possible_handler(*scope.method, scope.bci, thread.exception->klass());
    if (handler) note_failed_speculation(code, *scope.method, *handler, DeoptReason::Exception);
    const bool holds_other_locks = scope.lock_count != (scope.method->is(acc::kSynchronized) ? 1 : 0);
    if (handler || holds_other_locks) return deoptimize(thread);
  }
  exit_monitors_of(thread, frame.id());
  return std::nullopt;
}

// For a frame of the interpreter, of baseline code or of a native method.
std::optional<Resumption> catch_in_unoptimized(Thread& thread, const JavaFrame& frame) {
  const std::optional<Bci> handler = find_handler(thread, frame);
  if (handler) {
    thread.poll();  // A loop made only of handlers has no other poll.
    if (is_observed(Notice::Exceptions)) observer->exception_caught(thread, *handler);
  }
  if (code_is_debuggable) {
    if (const std::optional<Resumption> diverted = debugging::divert_exception(thread, handler.has_value()))
      return diverted;
  }
  if (handler) return enter_handler(thread, frame, *handler);

  const Method& method = frame.method();
  const int expected = method.is(acc::kSynchronized) && !method.is(acc::kNative) ? 1 : 0;
  const int released = exit_monitors_of(thread, frame.id());
  if (released != expected) (void)raise(thread, JavaError::IllegalMonitorState);
  return std::nullopt;
}

// The stub through which C++ has called, or the entry of a continuation. Each deals with a pending exception itself.
bool is_in_stub(Anchor anchor) {
  const CodeKind kind = Code::containing(*anchor.return_address)->kind();
  return kind == CodeKind::CallStub || kind == CodeKind::ContinuationEntry;
}

}  // namespace

void unwind(Thread& thread, Resumption& resumption) {
  (void)deliver_async_exception(thread);
  while (!is_in_stub(thread.anchor)) {
    if (is_observed(Notice::Exceptions)) observer->exception_thrown(thread);
    const JavaFrame frame(thread.anchor);
    const bool is_optimized = frame.optimized_site() != nullptr;
    const std::optional<Resumption> caught =
        is_optimized ? catch_in_optimized(thread, frame) : catch_in_unoptimized(thread, frame);
    if (caught) {
      resumption = *caught;
      return;
    }
    thread.anchor = frame.caller_anchor();
  }
  resumption = returning_to(thread.anchor);
}

}  // namespace ijen
