// The templates of the five invoke instructions, which differ in how they find the callee.
#include "templates/steps.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

// Object's constructor only registers an object that has a finalizer.
void construct_object(Tier& tier) {
  MacroAssembler& as = tier.as;
  const Register object = tier.stack.pop(Kind::Reference);
  const Label done = as.new_label();
  const Label needs_vm = tier.defer([&tier, object, done] {
    tier.as.move(kReference, kScratchA, object);
    tier.call_vm(Stub::RegisterFinalizer);
    tier.as.jump(done);
  });
  load_class_of(as, kScratchA, object);
  as.branch_if({U16, kScratchA + offsetof(Class, traits), HasAnyBitOf, trait::kConstructsInVm}, needs_vm);
  as.bind(done);
}

// Into kScratchA.
void load_receiver_class(Tier& tier) {
  tier.load_receiver(kScratchA);
  tier.as.load(kMeta, kScratchA, start_of_non_null(tier, kScratchA, kScratchA) + Object::kClassOffset);
}

void find_special_callee(Tier& tier) {
  MacroAssembler& as = tier.as;
  load_link(tier, Link::Direct, kCallee);
  load_receiver_class(tier);
  // The verifier lets any object pass for an interface, so here the receiver is still to be checked.
  tier.if_in_interface([&] {
    as.move(I64, kFloatingScratch, kCallee);
    load_own_class(as, kScratchB);
    as.branch_unless_implements(tier.defer_throw(Stub::ThrowWrongSpecialReceiver));
    as.move(I64, kCallee, kFloatingScratch);
  });
}

}  // namespace

void write_call(Tier& tier, Op op) {
  if (tier.calls_object_constructor()) return construct_object(tier);
  if (tier.is_linked_call(op)) {
    tier.prepare_linked_call(op);
  } else if (op == Op::invokestatic) {
    load_static_link(tier, Link::Direct, kCallee);
  } else if (op == Op::invokespecial) {
    find_special_callee(tier);
  } else {
    load_receiver_class(tier);
    tier.dispatch(op == Op::invokeinterface);
  }
  tier.call(op);
}

}  // namespace ijen::codegen
