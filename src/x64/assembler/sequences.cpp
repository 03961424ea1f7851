#include "x64/assembler/sequences.h"

#include <bit>
#include <climits>

#include "code/frame_layout.h"
#include "object/known.h"
#include "object/observer.h"
#include "runtime/monitors.h"
#include "x64/assembler/arithmetic.h"

namespace ijen::x64 {
namespace {

// Writes code that runs only if the flags say "not equal".
template <class Write>
void unless_equal(Assembler& as, const Defer& defer, Write write) {
  const Label done = as.new_label();
  if (defer) {
    as.jump_if(Condition::NotEqual, defer([&as, write, done] {
                 write();
                 as.jump(done);
               }));
  } else {
    as.jump_if(Condition::Equal, done);
    write();
  }
  as.bind(done);
}

// `load_operand` writes rax.
template <class Load>
void call_unless_equal(Assembler& as, Stub stub, const Defer& defer, Load load_operand) {
  unless_equal(as, defer, [&as, stub, load_operand] {
    as.push(rax);
    load_operand();
    as.call_stub(stub);
    as.pop(rax);
  });
}

template <class Load>
void call_if_marking(Assembler& as, Stub stub, const Defer& defer, Load load_operand) {
  if (!barrier::uses_satb) return;
  test_marking(as);
  call_unless_equal(as, stub, defer, load_operand);
}

void settle_unless_equal(Assembler& as, const RegExp& place, const Defer& defer) {
  call_unless_equal(as, Stub::SettlePlace, defer, [&as, place] { as.lea(rax, ptr[place]); });
}

Address load_mask() { return dword[thread_field(offsetof(Thread, mutator.load_mask))]; }

Address in_secondary_table(const Reg64& klass, size_t offset) {
  return dword[klass + offsetof(Class, secondary_table) + offset];
}

// `entry` and the flags are those of a type's product with the table's multiplier.
template <class Compare>
void look_up_product(Assembler& as, const Reg64& klass, const Reg64& entry, const Defer& defer, Compare compare) {
  const Address entries = in_secondary_table(klass, offsetof(SecondaryTable, entries));
  const Address mask = in_secondary_table(klass, offsetof(SecondaryTable, mask));
  const Address type = dword[entry + offsetof(Secondary, type)];
  const Reg32 at = entry.cvt32();
  const Label done = as.new_label();
  auto search = [=, &as] {
    as.mov(at, entries);
    as.add(at, mask);
    const Label next = as.here();
    as.sub(at, sizeof(Secondary));
    // The entries may be null, so this asks for the sign of the difference, and not which is lower.
    as.cmp(at, entries);
    as.jump_if(Condition::Sign, done);
    compare(type);
    as.jump_if(Condition::NotEqual, next);
    as.jump(done);
  };
  if (defer) {
    as.jump_if(Condition::NoOverflow, defer(search));
  } else {
    const Skip is_hashed = as.skip_if(Condition::Overflow);
    search();
    as.land(is_hashed);
  }
  as.shr(at, SecondaryTable::kHashShift);
  as.and_(at, mask);
  as.add(at, entries);
  compare(type);
  as.bind(done);
}

// Changes the register, which has the card's number.
void dirty_card(Assembler& as, const Reg64& card, CardMark mark) {
  as.add(card, qword[thread_field(offsetof(Thread, mutator.card_base))]);
  if (mark == CardMark::Always) return as.mov(byte[card], barrier::kDirtyCard);
  as.cmp(byte[card], barrier::kDirtyCard);
  const Skip is_dirty = as.skip_if(Condition::Equal);
  as.mov(byte[card], barrier::kDirtyCard);
  as.land(is_dirty);
}

// Looks for the object in a few entries below `entry`, as far as a sentinel. A callback often locks an object again
// that its caller's caller holds. Changes `entry` and `count`.
void find_among_recent_locks(Assembler& as, const Reg& object, const Reg64& entry, const Reg& count, Label missing) {
  constexpr int kMostSearched = 8;
  as.mov(count, kMostSearched);
  const Label next = as.here();
  as.cmp(dword[entry + offsetof(LockEntry, object)], 0);
  as.jump_if(Condition::Equal, missing);
  as.dec(count);
  as.jump_if(Condition::Sign, missing);
  as.sub(entry, sizeof(LockEntry));
  as.cmp(object, dword[entry + offsetof(LockEntry, object)]);
  as.jump_if(Condition::NotEqual, next);
}

}  // namespace

void load_value(Assembler& as, BasicType type, const Reg& to, const RegExp& from) {
  if (to.isXMM()) return load_floating(as, type == BasicType::Float, as_xmm(to), ptr[from]);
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
  if (value.isXMM()) return store_floating(as, type == BasicType::Float, ptr[to], as_xmm(value));
  as.mov(ptr[to], value.changeBit(8 * size_in_bytes(type)));
  if (type == BasicType::Reference) after_reference_write(as, to);
}

void after_reference_write(Assembler& as, const RegExp& place, const Reg64& temporary, CardMark mark) {
  as.lea(temporary, ptr[place]);
  as.shr(temporary, barrier::card_shift());
  dirty_card(as, temporary, mark);
}

// The address is never formed, which makes the instructions shorter.
void after_field_write(Assembler& as, const Reg& object, int offset, const Reg64& temporary, CardMark mark) {
  const Reg32 card = temporary.cvt32();
  as.lea(card, ptr[object.cvt64() + (offset >> ref_shift())]);
  as.shr(card, barrier::kReferencesToCardShift);
  dirty_card(as, temporary, mark);
}

void before_reference_write(Assembler& as, const RegExp& place, const Defer& defer) {
  call_if_marking(as, Stub::EnqueueOverwritten, defer, [&as, place] { as.lea(rax, ptr[place]); });
}

void after_weak_read(Assembler& as, const Reg& value, const Defer& defer) {
  call_if_marking(as, Stub::EnqueueReference, defer, [&as, value] { as.mov(eax, value.cvt32()); });
}

void test_marking(Assembler& as) { as.cmp(byte[thread_field(offsetof(Thread, mutator.is_marking))], 0); }

void after_reference_read(Assembler& as, const Reg& value, const Defer& defer) {
  if (!barrier::uses_load_barrier) return;
  as.test(load_mask(), value.cvt32());
  unless_equal(as, defer, [&as, whole = value.cvt64()] {
    as.push(whole);
    as.call_stub(Stub::CopyOfLoaded);
    as.pop(whole);
  });
}

void before_weak_read(Assembler& as, const RegExp& place, const Defer& defer) {
  if (!barrier::uses_load_barrier) return;
  as.cmp(byte[thread_field(offsetof(Thread, mutator.is_clearing))], 0);
  settle_unless_equal(as, place, defer);
}

void before_reference_exchange(Assembler& as, const RegExp& place, const Defer& defer) {
  if (!barrier::uses_load_barrier) return;
  test_evacuating(as);
  settle_unless_equal(as, place, defer);
}

void test_evacuating(Assembler& as) { as.cmp(load_mask(), 0); }

void full_fence(Assembler& as) {
  // Quicker than mfence. Below the stack pointer, so that it waits for no recent store.
  as.lock();
  as.add(dword[rsp - 64], 0);
}

void try_lock(Assembler& as, const Reg& object, const Reg64& entry, const Reg& tag, Label slow, const Defer& defer) {
  const Address top = qword[thread_field(offsetof(Thread, java.locks.top))];
  as.mov(entry, top);
  as.cmp(entry, qword[thread_field(offsetof(Thread, java.locks.last))]);
  as.jump_if(Condition::Equal, slow);
  as.lea(tag, ptr[rbp + (LockEntry::kFrameTag + LockEntry::kRecursive)]);
  as.cmp(object, dword[entry + offsetof(LockEntry, object)]);
  const Label push = as.new_label();
  const Skip recursive = as.skip_if(Condition::Equal);
  const RegExp start = as.start_of(object, tag);
  as.lock();
  as.bts(dword[start + Object::kStatusOffset], std::countr_zero(status::kHeld));
  as.jump_if(Condition::Below, defer([=, &as] {
               find_among_recent_locks(as, object, entry, tag, slow);
               as.mov(entry, top);
               as.lea(tag, ptr[rbp + (LockEntry::kFrameTag + LockEntry::kRecursive)]);
               as.jump(push);
             }));
  if (has_wide_references()) {
    as.lea(tag, ptr[rbp + LockEntry::kFrameTag]);
  } else {
    as.sub(tag, LockEntry::kRecursive);
  }
  as.land(recursive);
  as.bind(push);
  as.add(entry, sizeof(LockEntry));
  as.mov(dword[entry + offsetof(LockEntry, object)], object);
  as.mov(dword[entry + offsetof(LockEntry, frame)], tag);
  as.mov(top, entry);
}

void unlock_newest(Assembler& as, const Reg64& entry, const Reg& object, const Reg32& temporary, Condition is_recursive,
                   Label wake_sleeper) {
  as.lea(entry, ptr[entry - sizeof(LockEntry)]);  // Unlike sub, it keeps the flags.
  as.mov(qword[thread_field(offsetof(Thread, java.locks.top))], entry);
  const Skip is_still_held = as.skip_if(is_recursive);
  // No register is to spare, so a wide reference is scaled where it is, and back again.
  const RegExp start = as.start_of(object, object);
  auto restore_object = [&] {
    if (has_wide_references()) as.shr(object.cvt64(), std::countr_zero(object_alignment() / kLeastObjectAlignment));
  };
  as.test(byte[start + Object::kStatusOffset], kSleepersMark);
  const Skip is_marked = as.skip_if(Condition::NotEqual);
  as.mov(temporary, dword[start + Object::kClassOffset]);
  as.test(byte[temporary.cvt64() + offsetof(Class, traits) + 1], trait::kHasSleepers >> CHAR_BIT);
  const Skip may_have_sleepers = as.skip_if(Condition::NotEqual);
  as.dec(byte[start + Object::kStatusOffset]);
  static_assert(status::kHeld == 1);
  restore_object();
  const Skip is_released = as.skip();

  as.land(is_marked);
  as.land(may_have_sleepers);
  as.mov(temporary, -static_cast<int>(status::kHeld));
  as.lock();
  as.xadd(dword[start + Object::kStatusOffset], temporary);
  restore_object();
  as.test(temporary.cvt8(), status::kParked);
  as.jump_if(Condition::NotEqual, wake_sleeper);
  as.land(is_released);
  as.land(is_still_held);
}

void find_secondary(Assembler& as, const Reg64& klass, const Reg64& entry, const Reg32& wanted, const Defer& defer) {
  as.mov(entry.cvt32(), wanted);
  as.imul(entry.cvt32(), in_secondary_table(klass, offsetof(SecondaryTable, multiplier)));
  look_up_product(as, klass, entry, defer, [&as, wanted](const Address& type) { as.cmp(wanted, type); });
}

void find_secondary(Assembler& as, const Reg64& klass, const Reg64& entry, const Class& wanted, const Defer& defer) {
  const uint32_t address = Meta(&wanted).bits();
  as.imul(entry.cvt32(), in_secondary_table(klass, offsetof(SecondaryTable, multiplier)), static_cast<int>(address));
  as.note_address(Relocation::Kind::Class);
  look_up_product(as, klass, entry, defer, [&as, address](const Address& type) {
    as.cmp(type, address);
    as.note_address(Relocation::Kind::Class);
  });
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
  find_secondary(as, rax, rcx, edx);
  as.jump_if(Condition::NotEqual, not_in_tables);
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

void call_method(Assembler& as) {
  if (code_is_debuggable) return as.call_stub(Stub::EnterMethod);
  as.call(qword[rbx + offsetof(Method, entry)]);
}

void jump_to_method(Assembler& as) {
  if (code_is_debuggable) return as.jump_to_stub(Stub::EnterMethod);
  as.jmp(qword[rbx + offsetof(Method, entry)]);
}

void load_last_argument(Assembler& as, int argument_slots) {
  const int last = argument_slots - 1;
  if (last < Thread::kRegisterArguments) {
    as.mov(eax, kArguments[last].cvt32());
  } else {
    as.mov(eax, dword[extra_argument(last)]);
  }
}

Address downcall_stub_of(Assembler& as, const Reg64& entry_point) {
  return qword[as.start_of(entry_point, rbx) + known::NativeEntryPoint_downcallStubAddress.offset];
}

void jump_through_table(Assembler& as, const Reg64& index, Label table) {
  // An entry is a distance from its own end.
  constexpr int kEntrySize = sizeof(int32_t);
  as.load_address(rax, table);
  as.lea(rax, ptr[rax + index * kEntrySize + kEntrySize]);
  as.movsxd(index, dword[rax - kEntrySize]);
  as.add(rax, index);
  as.jmp(rax);
}

void push_all(Assembler& as, std::span<const Reg64> registers) {
  for (const Reg64& reg : registers) as.push(reg);
}

void pop_all(Assembler& as, std::span<const Reg64> registers) {
  for (auto reg = registers.rbegin(); reg != registers.rend(); ++reg) as.pop(*reg);
}

void keeping_arguments(Assembler& as, FunctionRef<void()> call) {
  // C++ keeps rbx itself. With rbp, an odd number of pushes aligns the stack.
  as.push(rbp);
  as.mov(rbp, rsp);
  push_all(as, kArguments);
  call();
  pop_all(as, kArguments);
  as.pop(rbp);
}

void store_any_arguments(Assembler& as) {
  // All registers are stored. Those that hold no argument land on slots that are not in use yet, or in the red zone.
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
