// The calls of baseline code.
#include "baseline/compiler.h"
#include "library/table.h"
#include "object/observer.h"
#include "templates/steps.h"

namespace ijen::codegen {

void BaselineCompiler::load_receiver(Register to) { stack.peek(to, use().argument_slots); }

// Each such call has an inline cache, which remembers the first class that it has seen and that one's method. A stub
// deals with any other class.
void BaselineCompiler::dispatch(bool through_interface) {
  constexpr int kWordsInCache = sizeof(InlineCache) / sizeof(uint32_t);
  ++inline_cache_count_;
  const int word = -kWordsInCache * static_cast<int>(inline_cache_count_);
  const Address cache = cell_at(word);
  if (profiles_) profile_cells_.push_back({word, ProfileCell::Kind::Receivers, bci_});

  const Label done = as.new_label();
  const Label miss = defer([this, cache, through_interface, done] {
    if (!counts_) dispatch_uncounted(cache, through_interface, done);
    as.load_address(kMeta, kScratchB, cache);
    call_vm(through_interface ? Stub::MissInterface : Stub::MissVirtual);
    as.move(kMeta, kCallee, kScratchA);
    as.jump(done);
  });
  // One load gives the class in its lower half and the method in its upper, so the two always belong together.
  as.load(I64, kCallee, cache + offsetof(InlineCache, entry), Order::Acquire);
  as.branch_if({kMeta, kScratchA, NotEqual, kCallee}, miss);
  as.shift_right_unsigned(I64, kCallee, 32);
  as.bind(done);
}

// The stub for a miss counts the receiver, so this goes round it once the cache is linked. Else it falls through.
void BaselineCompiler::dispatch_uncounted(Address cache, bool through_interface, Label done) {
  const Label needs_stub = as.new_near_label();
  as.branch_if({kMeta, cache + offsetof(InlineCache, only_target), NotEqual, 0}, needs_stub);
  as.load(kMeta, kScratchB, cache + offsetof(InlineCache, slot));
  as.branch_if({kMeta, kScratchB, Equal, 0}, needs_stub);
  call_vm(through_interface ? Stub::DispatchInterface : Stub::DispatchVirtual);
  as.move(kMeta, kCallee, kScratchA);
  as.jump(done);
  as.bind(needs_stub);
}

bool BaselineCompiler::is_linked_call(Op op) {
  if (op == Op::invokeinterface || op == Op::invokespecial) return false;
  return op == Op::invokedynamic || use().number >= file_.first_linked_call_slot();
}

void BaselineCompiler::prepare_linked_call(Op op) {
  load_link(*this, Link::Direct, kCallee);
  if (op == Op::invokevirtual) {
    load_receiver(kScratchA);
    as.touch(start_of_non_null(*this, kScratchA, kScratchA) + Object::kClassOffset);
  }
  load_constant(file_.appendix_number(slot_number()));
  stack.push(Kind::Reference, kScratchA);
}

bool BaselineCompiler::calls_object_constructor() {
  if (instruction().op() != Op::invokespecial) return false;
  const MemberRef callee = file_.member(instruction().pool_index());
  return callee.name == "<init>" && callee.descriptor == known::descriptor_of(KnownMethod::Object_new) &&
         file_.class_name(callee.holder) == known::name_of(KnownClass::Object);
}

void BaselineCompiler::if_in_interface(FunctionRef<void()> write) {
  if ((file_.flags() & acc::kInterface) != 0 && file_.member(instruction().pool_index()).name != "<init>") write();
}

void BaselineCompiler::call(Op op) {
  // A debugger may have the call made again, and then takes its arguments from the frame.
  if (code_is_debuggable) stack.flush();
  const int receiver_slots = has_receiver(op) ? 1 : 0;
  const int appendix_slots = is_linked_call(op) ? 1 : 0;
  stack.pop_arguments(receiver_slots + use().argument_slots + appendix_slots);
  as.call_method();
  record_site(as.position(), !stack.has_copy_of_local());
  as.load(kMeta, kContext, kFrame + frame::kContext);
  if (use().type != BasicType::Void) stack.push(kind_of(use().type), kResult);
}

}  // namespace ijen::codegen
