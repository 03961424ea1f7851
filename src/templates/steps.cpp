#include "templates/steps.h"

namespace ijen::codegen {
namespace {

// Loads the word, and gives the label of the code that has the VM link the instruction, which goes on at `done`.
Label load_link_word(Tier& tier, Link link, Register to, Label done) {
  const Address word = tier.link_word(link);
  // The VM fills the word last, so a thread that sees it must also see what it stands for.
  tier.as.load(I32, to, word, Order::Acquire);
  return tier.defer([&tier, word, to, done] {
    tier.as.load_address(kMeta, kScratchA, word);
    tier.call_vm(Stub::Link);
    if (to != kScratchA) tier.as.move(I32, to, kScratchA);
    tier.as.jump(done);
  });
}

// One comparison serves for both the stack's limit and requests; see Thread::poll_limit.
void write_poll_through(Tier& tier, Stub stub) {
  const Label done = tier.as.new_label();
  tier.as.branch_if({kPointer, kStackPointer, BelowOrEqual, kThread + offsetof(Thread, poll_limit)},
                    tier.defer_call(stub, done));
  tier.as.bind(done);
}

}  // namespace

void load_link(Tier& tier, Link link, Register to) {
  const Label done = tier.as.new_label();
  const Label unlinked = load_link_word(tier, link, to, done);
  tier.as.branch_if({I32, to, LessOrEqual, 0}, unlinked);
  tier.as.bind(done);
}

void load_static_link(Tier& tier, Link link, Register to) {
  const Label done = tier.as.new_label();
  const Label unlinked = load_link_word(tier, link, to, done);
  tier.as.negate_and_branch_unless_positive(to, unlinked);
  tier.as.bind(done);
}

Scaled start_of_non_null(Tier& tier, Register reference, Register temporary) {
  const Scaled object = tier.as.start_of(reference, temporary);
  tier.check_null(object);
  return object;
}

void load_class_of(MacroAssembler& as, Register to, Register object) {
  as.load(kMeta, to, as.start_of(object, to) + Object::kClassOffset);
}

void load_own_class(MacroAssembler& as, Register to) {
  as.load(kMeta, to, kFrame + frame::kMethod);
  as.load(kMeta, to, to + offsetof(Method, holder));
}

void refuse_huge_frame(MacroAssembler& as, Address new_stack_pointer, Register temporary) {
  const Label fits = as.new_near_label();
  as.load_address(kPointer, temporary, new_stack_pointer + 2 * ThreadStack::kReserved);
  as.branch_if({kPointer, temporary, Above, kThread + offsetof(Thread, stack.limit)}, fits);
  as.leave_frame();
  as.jump_to_stub(Stub::ThrowStackOverflow);
  as.bind(fits);
}

void write_entry_check(Tier& tier) { write_poll_through(tier, Stub::CheckEntry); }
void write_poll(Tier& tier) { write_poll_through(tier, Stub::Poll); }

void write_method_lock(Tier& tier, bool is_static) {
  if (is_static) {
    load_own_class(tier.as, kScratchA);
    tier.as.load(kReference, kScratchA, kScratchA + offsetof(Class, mirror));
  } else {
    tier.as.load(kReference, kScratchA, address_of_local(FrameSlot{0}));
  }
  tier.call_vm(Stub::Lock);
}

}  // namespace ijen::codegen
