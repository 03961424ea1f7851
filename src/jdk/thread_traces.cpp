#include "jdk/thread_traces.h"

#include "classfile/bytecodes.h"
#include "jdk/object_arrays.h"
#include "jdk/trace_elements.h"
#include "runtime/allocation.h"
#include "thread/stack_walk.h"

namespace ijen {

Bci shown_bci(const JavaFrame& frame) {
  const Method& method = frame.method();
  if (method.is(acc::kNative)) return frame.bci();
  const Instruction instruction(method.code().data(), frame.bci());
  return instruction.op() == Op::monitorenter ? instruction.next() : frame.bci();
}

Trace frames_of(const JavaStack& stack, size_t max_depth) {
  Trace trace;
  for (const JavaFrame& frame : stack) {
    if (trace.size() == max_depth) break;
    trace.push_back(RecordedFrame::of(frame.method(), shown_bci(frame)));
  }
  return trace;
}

void keep_classes(Thread& self, const Trace& trace) {
  const Class* rooted = nullptr;
  for (const RecordedFrame frame : trace) {
    const Class* holder = frame.method().holder;
    if (std::exchange(rooted, holder) != holder) make_handle(self, holder->mirror);
  }
}

Trace trace_of(Thread& self, const JavaStack& stack, size_t max_depth) {
  Trace trace = frames_of(stack, max_depth);
  keep_classes(self, trace);
  return trace;
}

Throws<Ref<ObjectArray>> elements_of(Thread& thread, const Trace& trace) {
  return build_array(thread, KnownClass::StackTraceElement, trace.size(), [&](size_t i) -> Throws<Ref<>> {
    const Handle<> element = make_handle(thread, TRY(new_instance(thread, KnownClass::StackTraceElement)));
    TRY(describe_frame(thread, element, trace[i]));
    return element.get();
  });
}

}  // namespace ijen
