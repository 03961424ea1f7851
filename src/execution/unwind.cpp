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

std::optional<Bci> find_handler(Thread& thread, const JavaFrame& frame) {
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return std::nullopt;
  const ClassFile& file = method.file();
  const int count = file.handler_count(*method.info);
  if (count == 0) return std::nullopt;
  Bci bci = frame.bci();
  int failures_left = count;
  for (int i = 0; i < count; ++i) {
    const ExceptionHandler handler = file.handler(*method.info, i);
    if (bci < handler.start || bci >= handler.end) continue;
    Throws<bool> answer = catches(thread, ConstantPool(method), handler.catch_type);
    if (answer.take()) return handler.handler;
    if (answer.ok()) continue;
    // As if that handler had thrown the error. Handlers may cover one another, so there is a bound.
    if (failures_left-- == 0) break;
    bci = handler.handler;
    i = -1;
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

// One whose class is not resolved yet may catch anything.
std::optional<Bci> possible_handler(const Method& method, Bci bci, const Class& thrown) {
  const ClassFile& file = method.file();
  for (int i = 0; i < file.handler_count(*method.info); ++i) {
    const ExceptionHandler handler = file.handler(*method.info, i);
    if (bci < handler.start || bci >= handler.end) continue;
    const Class* caught = handler.catch_type != PoolIndex::None
                              ? method.version().slot(handler.catch_type).klass.resolved.acquire()
                              : nullptr;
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

// Nothing, if the exception just passes through. Handlers that the code lacks are left to the interpreter.
std::optional<Resumption> catch_in_optimized(Thread& thread, const JavaFrame& frame) {
  const Code& code = frame.code();
  const OptimizedInfo& info = *code.optimized_info();
  const OptimizedSite& site = *frame.optimized_site();
  // A debugger may be waiting for the frame to end.
  if (code_is_debuggable && info.state == OptimizedInfo::State::Invalid) return deoptimize(thread);
  const bool is_watched = is_observed(Notice::Exceptions);
  if (site.landing_offset != 0 && info.state != OptimizedInfo::State::Invalid &&
      !(is_watched && observer->wants_catches())) {
    // The landing throws it on if no handler takes it, and that is no new throw.
    if (is_watched && may_catch(info, site, thread.exception->klass())) observer->forget_throw(thread);
    return Resumption{frame.base(), frame.base() - info.frame_size, code.start() + site.landing_offset,
                      thread.take_exception()};
  }
  for (int32_t number = site.scope; number != InlineScope::kNone; number = info.scopes[number].caller) {
    const InlineScope& scope = info.scopes[number];
    const std::optional<Bci> handler = possible_handler(*scope.method, scope.bci, thread.exception->klass());
    if (handler) note_failed_speculation(code, *scope.method, *handler, DeoptReason::Exception);
    if (handler || scope.lock_count != (scope.method->is(acc::kSynchronized) ? 1 : 0)) return deoptimize(thread);
  }
  exit_monitors_of(thread, frame.id());
  return std::nullopt;
}

}  // namespace

void unwind(Thread& thread, Resumption& resumption) {
  (void)deliver_async_exception(thread);
  while (Code::containing(*thread.anchor.return_address)->kind() != CodeKind::CallStub) {
    if (is_observed(Notice::Exceptions)) observer->exception_thrown(thread);
    const JavaFrame frame(thread.anchor);
    if (frame.optimized_site() != nullptr) {
      if (const std::optional<Resumption> caught = catch_in_optimized(thread, frame)) {
        resumption = *caught;
        return;
      }
      thread.anchor = frame.caller_anchor();
      continue;
    }
    const std::optional<Bci> handler = find_handler(thread, frame);
    if (handler) {
      // A loop made only of handlers has no other poll.
      thread.poll();
      if (is_observed(Notice::Exceptions)) observer->exception_caught(thread, *handler);
    }
    if (code_is_debuggable && debugging::diverts_exception(thread, handler.has_value(), resumption)) return;
    if (handler) {
      resumption = enter_handler(thread, frame, *handler);
      return;
    }
    const Method& method = frame.method();
    const int expected = method.is(acc::kSynchronized) && !method.is(acc::kNative) ? 1 : 0;
    if (exit_monitors_of(thread, frame.id()) != expected) (void)raise(thread, JavaError::IllegalMonitorState);
    thread.anchor = frame.caller_anchor();
  }
  resumption = {thread.anchor.frame, thread.anchor.return_address + 1, *thread.anchor.return_address};
}

}  // namespace ijen
