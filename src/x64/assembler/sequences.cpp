#include "x64/assembler/sequences.h"

#include "code/frame_layout.h"

namespace ijen::x64 {
namespace {

// `load_operand` writes rax.
template <class Load>
void call_if_marking(Assembler& as, Stub stub, const Defer& defer, Load load_operand) {
  if (!barrier::uses_satb) return;
  auto call = [&as, stub, load_operand] {
    as.push(rax);
    load_operand();
    as.call_stub(stub);
    as.pop(rax);
  };
  const Label done = as.new_label();
  test_marking(as);
  if (defer) {
    as.jump_if(Condition::NotEqual, defer([&as, call, done] {
                 call();
                 as.jump(done);
               }));
  } else {
    as.jump_if(Condition::Equal, done);
    call();
  }
  as.bind(done);
}

}  // namespace

void load_value(Assembler& as, BasicType type, const Reg& to, const RegExp& from) {
  if (to.isXMM()) {
    const Xmm xmm(to.getIdx());
    return type == BasicType::Float ? as.movss(xmm, dword[from]) : as.movsd(xmm, qword[from]);
  }
  switch (type) {
    case BasicType::Boolean: return as.movzx(to.cvt32(), byte[from]);
    case BasicType::Byte: return as.movsx(to.cvt32(), byte[from]);
    case BasicType::Char: return as.movzx(to.cvt32(), word[from]);
    case BasicType::Short: return as.movsx(to.cvt32(), word[from]);
    case BasicType::Long:
    case BasicType::Double: return as.mov(to.cvt64(), qword[from]);
    default: return as.mov(to.cvt32(), dword[from]);
  }
}

void store_value(Assembler& as, BasicType type, const RegExp& to, const Reg& value) {
  if (value.isXMM()) {
    const Xmm xmm(value.getIdx());
    return type == BasicType::Float ? as.movss(dword[to], xmm) : as.movsd(qword[to], xmm);
  }
  as.mov(ptr[to], value.changeBit(8 * size_in_bytes(type)));
  if (type == BasicType::Reference) after_reference_write(as, to);
}

void after_reference_write(Assembler& as, const RegExp& place) {
  as.lea(rax, ptr[place]);
  as.shr(rax, barrier::kCardShift);
  as.add(rax, qword[thread_field(offsetof(Thread, mutator.card_base))]);
  as.mov(byte[rax], barrier::kDirtyCard);
}

void before_reference_write(Assembler& as, const RegExp& place, const Defer& defer) {
  call_if_marking(as, Stub::LogOverwritten, defer, [&as, place] { as.lea(rax, ptr[place]); });
}

void after_weak_read(Assembler& as, const Reg& value, const Defer& defer) {
  call_if_marking(as, Stub::LogReference, defer, [&as, value] { as.mov(eax, value.cvt32()); });
}

void test_marking(Assembler& as) { as.cmp(byte[thread_field(offsetof(Thread, mutator.is_marking))], 0); }

void full_fence(Assembler& as) {
  // Quicker than mfence. Below the stack pointer, so that it waits for no recent store.
  as.lock();
  as.add(dword[rsp - 64], 0);
}

void try_lock(Assembler& as, const Reg& object, const Reg64& entry, const Reg& tag, Label slow) {
  const Address top = qword[thread_field(offsetof(Thread, java.locks.top))];
  as.mov(entry, top);
  as.cmp(entry, qword[thread_field(offsetof(Thread, java.locks.last))]);
  as.jump_if(Condition::Equal, slow);
  as.lea(tag, ptr[rbp + (LockEntry::kFrameTag + LockEntry::kRecursive)]);
  as.cmp(object, dword[entry + offsetof(LockEntry, object)]);
  const Skip recursive = as.skip_if(Condition::Equal);
  as.lock();
  as.bts(dword[in_object(object, Object::kStatusOffset)], std::countr_zero(status::kHeld));
  as.jump_if(Condition::Below, slow);
  as.sub(tag, LockEntry::kRecursive);
  as.land(recursive);
  as.add(entry, sizeof(LockEntry));
  as.mov(dword[entry + offsetof(LockEntry, object)], object);
  as.mov(dword[entry + offsetof(LockEntry, frame)], tag);
  as.mov(top, entry);
}

// The processor gives the smallest integer for NaN and for anything out of range; Java wants 0 and the nearest.
void truncate(Assembler& as, const Reg& to, const Xmm& value, bool is_float, const Defer& defer) {
  const Label done = as.new_label();
  is_float ? as.cvttss2si(to, value) : as.cvttsd2si(to, value);
  as.cmp(to, 1);
  as.jump_if(Condition::Overflow, defer([&as, to, value, is_float, done] {
               as.xorps(xmm0, xmm0);
               is_float ? as.ucomiss(value, xmm0) : as.ucomisd(value, xmm0);
               const Skip not_a_number = as.skip_if(Condition::Parity);
               as.jump_if(Condition::Below, done);
               as.not_(to);
               as.jump(done);
               as.land(not_a_number);
               as.xor_(to, to);
               as.jump(done);
             }));
  as.bind(done);
}

void check_subtype(Assembler& as, Label not_a_subtype) {
  // An offset of 0 reads an instance's size, which is less than any address in metaspace.
  static_assert(offsetof(Class, instance_size) == 0);
  as.mov(ecx, dword[rbx + offsetof(Class, check_offset)]);
  as.cmp(ebx, dword[rax + rcx]);
  const Skip in_display = as.skip_if(Condition::Equal);
  as.test(ecx, ecx);
  as.jump_if(Condition::NotEqual, not_a_subtype);
  as.call_stub(Stub::IsSecondarySubtype);
  as.jump_if(Condition::NotEqual, not_a_subtype);
  as.land(in_display);
}

void select_from_tables(Assembler& as, Label not_in_tables) {
  const Address index = dword[rbx + offsetof(Method, dispatch_index)];
  const Label found = as.new_label();
  as.mov(ecx, ebx);
  as.cmp(index, 0);
  as.jump_if(Condition::Sign, found);
  as.mov(edx, dword[rbx + offsetof(Method, holder)]);
  as.test(word[rdx + offsetof(Class, flags)], acc::kInterface);
  const Skip by_interface = as.skip_if(Condition::NotEqual);
  as.lea(edx, ptr[rax + sizeof(Class)]);
  const Skip have_table = as.skip();

  as.land(by_interface);
  as.mov(ecx, dword[rax + offsetof(Class, secondary_count)]);
  as.shl(ecx, 3);
  static_assert(sizeof(Secondary) == 8);
  as.add(ecx, dword[rax + offsetof(Class, secondary_list)]);
  const Label next = as.here();
  as.cmp(ecx, dword[rax + offsetof(Class, secondary_list)]);
  as.jump_if(Condition::Equal, not_in_tables);
  as.sub(ecx, sizeof(Secondary));
  as.cmp(edx, dword[rcx + offsetof(Secondary, type)]);
  as.jump_if(Condition::NotEqual, next);
  as.mov(edx, dword[rcx + offsetof(Secondary, itable)]);
  as.test(edx, edx);
  as.jump_if(Condition::Equal, not_in_tables);

  as.land(have_table);
  as.mov(ecx, index);
  as.mov(ecx, dword[rdx + rcx * sizeof(Meta<Method>)]);
  as.test(ecx, ecx);
  as.jump_if(Condition::Equal, not_in_tables);
  as.bind(found);
}

void keeping_arguments(Assembler& as, FunctionRef<void()> call) {
  // C++ keeps rbx itself. With rbp, an odd number of pushes aligns the stack.
  as.push(rbp);
  as.mov(rbp, rsp);
  for (const Reg64& argument : kArguments) as.push(argument);
  call();
  for (int i = Thread::kRegisterArguments; i-- > 0;) as.pop(kArguments[i]);
  as.pop(rbp);
}

void refuse_huge_frame(Assembler& as, const RegExp& new_stack_pointer) {
  as.lea(rcx, ptr[new_stack_pointer + 2 * ThreadStack::kReserved]);
  as.cmp(rcx, qword[thread_field(offsetof(Thread, stack.limit))]);
  const Skip fits = as.skip_if(Condition::Above);
  as.leave();
  as.jump_to_stub(Stub::ThrowStackOverflow);
  as.land(fits);
}

void store_any_arguments(Assembler& as) {
  // Those that the method does not have fall on slots not yet in use, or in the red zone.
  for (int i = 0; i < Thread::kRegisterArguments; ++i)
    as.mov(qword[rbp + frame::slot_offset(FrameSlot{i})], kArguments[i]);
  as.mov(rdi, qword[rbx + offsetof(Method, info)]);
  as.movzx(ecx, byte[rdi + offsetof(MethodInfo, argument_slots)]);
  as.sub(ecx, Thread::kRegisterArguments);
  const Skip no_more = as.skip_if(Condition::LessOrEqual);
  as.lea(rsi, ptr[extra_argument(Thread::kRegisterArguments)]);
  as.lea(rdx, ptr[rbp + frame::slot_offset(FrameSlot{Thread::kRegisterArguments})]);
  const Label next = as.here();
  as.mov(rsp, rdx);  // Keeps a signal handler off them. The caller sets the stack pointer from rbp.
  as.mov(rax, qword[rsi]);
  as.mov(qword[rdx], rax);
  as.add(rsi, sizeof(uint64_t));
  as.sub(rdx, frame::kSlotSize);
  as.dec(ecx);
  as.jump_if(Condition::NotEqual, next);
  as.land(no_more);
}

}  // namespace ijen::x64
