// The templates of branches, returns, throwing and monitors.
#include "base/fatal.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

// A frame must hold no monitor when it ends, but for a synchronized method's own.
void write_unlocking(Tier& tier) {
  MacroAssembler& as = tier.as;
  auto unlock_own_monitor = [&] { tier.call_vm(Stub::UnlockMethod); };
  auto check_for_other_monitors = [&] {
    // If the newest lock entry is this frame's, its tag differs from ours in nothing but kRecursive.
    const Register entry = kScratchC, difference = kScratchA;
    as.load(kPointer, entry, kThread + offsetof(Thread, java.locks.top));
    as.load_address(I32, difference, kFrame + LockEntry::kFrameTag);
    as.bit_xor(I32, difference, entry + offsetof(LockEntry, frame));
    as.branch_if({I32, difference, BelowOrEqual, LockEntry::kRecursive}, tier.defer_throw(Stub::LeaveLockedFrame));
  };
  tier.for_method_locks(unlock_own_monitor, check_for_other_monitors);
}

// A result travels as raw bits, in a general register.
Kind kind_of_result(BasicType type) {
  if (type == BasicType::Reference) return Kind::Reference;
  return is_wide(type) ? Kind::Long : Kind::Int;
}

}  // namespace

Relation relation_of(Op op) {
  switch (op) {
    case Op::ifeq:
    case Op::ifnull:
    case Op::if_icmpeq:
    case Op::if_acmpeq: return Equal;
    case Op::ifne:
    case Op::ifnonnull:
    case Op::if_icmpne:
    case Op::if_acmpne: return NotEqual;
    case Op::iflt:
    case Op::if_icmplt: return Less;
    case Op::ifle:
    case Op::if_icmple: return LessOrEqual;
    case Op::ifgt:
    case Op::if_icmpgt: return Greater;
    case Op::ifge:
    case Op::if_icmpge: return GreaterOrEqual;
    default: fatal("{} is no conditional branch", info(op).name);
  }
}

void write_test_branch(Tier& tier, Op op, Kind kind) {
  const Operand value = tier.stack.pop_variable(kind);
  tier.stack.flush();
  tier.branch_if({I32, value, relation_of(op), 0});
}

void write_comparing_branch(Tier& tier, Op op, Kind kind) {
  const Operand right = tier.stack.pop_operand(kind);
  const Operand left = right.is_in_memory() ? tier.stack.pop(kind) : tier.stack.pop_variable(kind);
  tier.stack.flush();
  tier.branch_if({I32, left, relation_of(op), right});
}

void write_jump(Tier& tier, Op op) {
  if (is_jsr(op)) tier.push_return_address();
  tier.stack.flush();
  if (op == Op::ret) return tier.return_from_subroutine();
  tier.jump(op);
}

void write_switch(Tier& tier) {
  const Register key = tier.stack.pop(Kind::Int);
  tier.stack.flush();
  tier.switch_on(key);
}

void write_return(Tier& tier, BasicType type) {
  MacroAssembler& as = tier.as;
  if (type == BasicType::Void) {
    // JLS 17.5: whoever sees the object after this must see its final fields as the constructor left them.
    if (tier.may_be_constructor()) as.store_fence();
    write_unlocking(tier);
  } else {
    const Register value = tier.stack.pop(kind_of_result(type));
    write_unlocking(tier);
    // JVMS 6.5, ireturn: an int is narrowed to the method's result type.
    if (type == BasicType::Boolean) {
      as.move(I32, kResult, value);
      as.bit_and(I32, kResult, 1);
    } else {
      as.move(machine_type_of(type), kResult, value);
    }
  }
  as.leave_frame();
  as.return_to_caller();
}

void write_object_stub(Tier& tier, Stub stub) {
  const Register object = tier.stack.pop(Kind::Reference);
  tier.as.touch(start_of_non_null(tier, object, kScratchA) + Object::kStatusOffset);
  tier.as.move(kReference, kScratchA, object);
  tier.call_vm(stub);
}

}  // namespace ijen::codegen
