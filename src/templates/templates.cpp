// The templates of constants, locals, the operand stack, control and monitors; and the way to all others.
#include <bit>

#include "code/frame_layout.h"
#include "templates/tier.h"

namespace ijen::x64 {
namespace {

// In the order of the typed families of bytecodes.
constexpr Kind kKinds[] = {Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference};

constexpr bool between(Op op, Op first, Op last) { return op >= first && op <= last; }

void write_small_constant(VirtualStack& stack, Op op) {
  if (op == Op::aconst_null) return stack.push_constant(Kind::Reference, 0);
  if (op <= Op::iconst_5) return stack.push_constant(Kind::Int, op - Op::iconst_0);
  if (op <= Op::lconst_1) return stack.push_constant(Kind::Long, op - Op::lconst_0);
  if (op <= Op::fconst_2)
    return stack.push_constant(Kind::Float, std::bit_cast<int32_t>(static_cast<float>(op - Op::fconst_0)));
  stack.push_constant(Kind::Double, std::bit_cast<int64_t>(static_cast<double>(op - Op::dconst_0)));
}

void write_store(Tier& tier, Op op, Kind kind) { tier.stack.pop_to_local(kind, tier.local_to_write(op, kind)); }

void write_comparing_branch(Tier& tier, Op op) {
  Assembler& as = tier.as;
  const bool of_references = op >= Op::if_acmpeq;
  const Kind kind = of_references ? Kind::Reference : Kind::Int;
  const Source right = between(op, Op::if_icmpeq, Op::if_acmpne) ? tier.stack.pop_source(kind) : Source(0);
  const Source left = right.in_memory() ? Source(tier.stack.pop(kind)) : tier.stack.pop_operand(kind);
  tier.stack.flush();
  if (right.immediate() == 0 && !left.in_memory()) {
    as.test(left.operand(), left.operand().getReg());
  } else if (right.immediate()) {
    as.cmp(left.operand(), *right.immediate());
  } else {
    as.cmp(left.operand(), right.operand());
  }
  tier.branch(op, condition_of(op));
}

// A frame must hold no monitor when it ends, but a synchronized method's own.
void write_unlocking(Tier& tier) {
  Assembler& as = tier.as;
  tier.for_method_locks([&] { tier.call_vm(Stub::UnlockMethod); },
                        [&] {
                          as.mov(rcx, qword[thread_field(offsetof(Thread, java.locks.top))]);
                          as.lea(eax, ptr[rbp + LockEntry::kFrameTag]);
                          as.xor_(eax, dword[rcx + offsetof(LockEntry, frame)]);
                          as.cmp(eax, LockEntry::kRecursive);
                          as.jump_if(Condition::BelowOrEqual, tier.defer_throw(Stub::LeaveLockedFrame));
                        });
}

void write_return(Tier& tier, BasicType type) {
  Assembler& as = tier.as;
  if (type == BasicType::Void) {
    write_unlocking(tier);
  } else {
    // As raw bits, in a general register.
    const Kind kind = type == BasicType::Reference ? Kind::Reference : is_wide(type) ? Kind::Long : Kind::Int;
    const Reg value = tier.stack.pop(kind);
    write_unlocking(tier);
    switch (type) {
      case BasicType::Byte: as.movsx(eax, value.cvt8()); break;
      case BasicType::Char: as.movzx(eax, value.cvt16()); break;
      case BasicType::Short: as.movsx(eax, value.cvt16()); break;
      default: as.mov(rax.changeBit(static_cast<int>(value.getBit())), value);
    }
    if (type == BasicType::Boolean) as.and_(eax, 1);
  }
  as.leave();
  as.ret();
}

// Of the object on top of the stack, which must not be null.
void write_object_stub(Tier& tier, Stub stub) {
  const Reg object = tier.stack.pop(Kind::Reference);
  tier.check_null(object);
  tier.as.cmp(eax, dword[in_object(object, Object::kStatusOffset)]);
  tier.as.mov(eax, object);
  tier.call_vm(stub);
}

void write_poll_through(Tier& tier, Stub stub) {
  Assembler& as = tier.as;
  const Label done = as.new_label();
  as.cmp(rsp, qword[thread_field(offsetof(Thread, poll_limit))]);
  as.jump_if(Condition::BelowOrEqual, tier.defer([&tier, stub, done] {
    tier.call_vm(stub);
    tier.as.jump(done);
  }));
  as.bind(done);
}

}  // namespace

Condition condition_of(Op op) {
  constexpr Condition kConditions[] = {Condition::Equal,          Condition::NotEqual, Condition::Less,
                                       Condition::GreaterOrEqual, Condition::Greater,  Condition::LessOrEqual};
  return kConditions[op >= Op::ifnull ? op - Op::ifnull : (op - Op::ifeq) % std::size(kConditions)];
}

void write_entry_check(Tier& tier) { write_poll_through(tier, Stub::CheckEntry); }
void write_poll(Tier& tier) { write_poll_through(tier, Stub::Poll); }

void write_method_lock(Tier& tier, bool is_static) {
  if (is_static) {
    tier.load_own_class(eax);
    tier.as.mov(eax, dword[rax + offsetof(Class, mirror)]);
  } else {
    tier.as.mov(eax, dword[rbp + frame::slot_offset(FrameSlot{0})]);
  }
  tier.call_vm(Stub::Lock);
}

void write_bytecode(Tier& tier, Op op) {
  VirtualStack& stack = tier.stack;
  if (between(op, Op::aconst_null, Op::dconst_1)) return write_small_constant(stack, op);
  if (between(op, Op::ldc, Op::ldc2_w)) return write_constant(tier, op);
  if (between(op, Op::iload, Op::aload)) return tier.push_local(op, kKinds[op - Op::iload]);
  if (between(op, Op::iload_0, Op::aload_3)) return tier.push_local(op, kKinds[(op - Op::iload_0) / 4]);
  if (between(op, Op::istore, Op::astore)) return write_store(tier, op, kKinds[op - Op::istore]);
  if (between(op, Op::istore_0, Op::astore_3)) return write_store(tier, op, kKinds[(op - Op::istore_0) / 4]);
  if (between(op, Op::iaload, Op::saload) || between(op, Op::iastore, Op::sastore)) return write_array_access(tier, op);
  if (between(op, Op::iadd, Op::dcmpg) && op != Op::iinc) return write_arithmetic(tier, op);
  if (between(op, Op::ifeq, Op::if_acmpne) || between(op, Op::ifnull, Op::ifnonnull))
    return write_comparing_branch(tier, op);
  if (between(op, Op::getstatic, Op::putfield)) return write_field_access(tier, op);
  if (between(op, Op::invokevirtual, Op::invokedynamic)) return write_call(tier, op);

  switch (op) {
    case Op::bipush:
    case Op::sipush: return tier.push_immediate(op);
    case Op::iinc: return tier.increment_local();

    case Op::pop: return stack.drop(1);
    case Op::pop2: return stack.drop(2);
    case Op::dup: return stack.rearrange(1, {0, 0});
    case Op::dup_x1: return stack.rearrange(2, {1, 0, 1});
    case Op::dup_x2: return stack.rearrange(3, {2, 0, 1, 2});
    case Op::dup2: return stack.rearrange(2, {0, 1, 0, 1});
    case Op::dup2_x1: return stack.rearrange(3, {1, 2, 0, 1, 2});
    case Op::dup2_x2: return stack.rearrange(4, {2, 3, 0, 1, 2, 3});
    case Op::swap: return stack.rearrange(2, {1, 0});

    case Op::jsr:
    case Op::jsr_w: tier.push_return_address(op); [[fallthrough]];
    case Op::goto_:
    case Op::goto_w: stack.flush(); return tier.branch(op, std::nullopt);
    case Op::ret: stack.flush(); return tier.return_from_subroutine();
    case Op::tableswitch:
    case Op::lookupswitch: {
      const Reg key = stack.pop(Kind::Int);
      stack.flush();
      return tier.switch_on(key.cvt32());
    }

    case Op::ireturn: return tier.for_int_result_type([&](BasicType type) { write_return(tier, type); });
    case Op::lreturn: return write_return(tier, BasicType::Long);
    case Op::freturn: return write_return(tier, BasicType::Float);
    case Op::dreturn: return write_return(tier, BasicType::Double);
    case Op::areturn: return write_return(tier, BasicType::Reference);
    case Op::return_: return write_return(tier, BasicType::Void);

    case Op::athrow: return write_object_stub(tier, Stub::Throw);
    case Op::monitorenter: return write_object_stub(tier, Stub::Lock);
    case Op::monitorexit: return write_object_stub(tier, Stub::Unlock);

    case Op::arraylength: return write_array_access(tier, op);
    case Op::new_:
    case Op::newarray:
    case Op::anewarray:
    case Op::multianewarray: return write_allocation(tier, op);
    case Op::checkcast:
    case Op:: instanceof: return write_type_test(tier, op);
    default: return;  // nop; the tiers look through wide.
  }
}

}  // namespace ijen::x64
