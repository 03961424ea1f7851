// The STUB column of intrinsics/table.def: the intrinsics that are a few instructions, written at a method's first
// call.
#include "intrinsics/entry_code.h"
#include "intrinsics/unsafe_access.h"
#include "object/identity_hash.h"
#include "object/known.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/intrinsic_entries.h"

namespace ijen {
namespace x64 {
namespace {

void load_class(Assembler& as, const Reg32& to, const Reg32& object) {
  as.mov(to, object);
  as.mov(to, dword[as.start_of(to, to) + Object::kClassOffset]);
}

void load_class_of_mirror(Assembler& as, const Reg32& to, const Reg32& mirror) {
  as.mov(to, mirror);
  as.mov(to, dword[as.start_of(to, to) + known::Class_vm_class.offset]);
}

void return_whether(Assembler& as, Condition condition) {
  as.mov(eax, 1);
  const Skip holds = as.skip_if(condition);
  as.xor_(eax, eax);
  as.land(holds);
}

void return_whether_subtype(Assembler& as) {
  const Label no = as.new_label();
  check_subtype(as, no);
  as.mov(eax, 1);
  as.ret();
  as.bind(no);
  as.xor_(eax, eax);
}

void construct_object(Assembler& as) {
  load_class(as, eax, edi);
  as.test(byte[rax + offsetof(Class, traits)], trait::kConstructsInVm);
  const Skip ordinary = as.skip_if(Condition::Equal);
  as.mov(eax, edi);
  as.jump_to_stub(Stub::RegisterFinalizer);
  as.land(ordinary);
}

void get_class(Assembler& as) {
  load_class(as, eax, edi);
  as.mov(eax, dword[rax + offsetof(Class, mirror)]);
}

void identity_hash(Assembler& as, Label decline) {
  as.and_(edi, edi);
  as.jump_if(Condition::Equal, decline);
  as.mov(eax, dword[as.start_of(rdi, rax) + Object::kStatusOffset]);
  as.shr(eax, status::kHashShift);
  as.jump_if(Condition::Equal, decline);
  as.imul(eax, eax, kHashSpreader);
  as.and_(eax, kHashMask);
}

void is_instance(Assembler& as) {
  as.mov(eax, esi);
  as.test(eax, eax);
  const Skip not_null = as.skip_if(Condition::NotEqual);
  as.ret();
  as.land(not_null);
  load_class(as, eax, esi);
  load_class_of_mirror(as, ebx, edi);
  return_whether_subtype(as);
}

void is_assignable_from(Assembler& as, Label decline) {
  as.test(esi, esi);
  as.jump_if(Condition::Equal, decline);
  load_class_of_mirror(as, eax, esi);
  load_class_of_mirror(as, ebx, edi);
  return_whether_subtype(as);
}

void is_array(Assembler& as) {
  load_class_of_mirror(as, eax, edi);
  as.cmp(dword[rax + offsetof(Class, component)], 0);
  return_whether(as, Condition::NotEqual);
}

void is_primitive(Assembler& as) {
  load_class_of_mirror(as, eax, edi);
  as.cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ClassKind::Primitive));
  return_whether(as, Condition::Equal);
}

void is_interface(Assembler& as) {
  load_class_of_mirror(as, eax, edi);
  as.test(word[rax + offsetof(Class, flags)], acc::kInterface);
  return_whether(as, Condition::NotEqual);
}

void refers_to(Assembler& as) {
  as.mov(edi, edi);
  const RegExp referent = as.start_of(rdi, rdi) + known::Reference_referent.offset;
  before_weak_read(as, referent);
  as.mov(eax, dword[referent]);
  after_reference_read(as, eax);
  as.cmp(esi, eax);
  return_whether(as, Condition::Equal);
}

// A reference that is a root, so it needs no barrier.
void load_from_thread(Assembler& as, size_t offset) { as.mov(eax, dword[thread_field(offset)]); }
void store_to_thread(Assembler& as, size_t offset, int argument) {
  as.mov(dword[thread_field(offset)], kArguments[argument].cvt32());
}

void pin(Assembler& as) { as.inc(dword[thread_field(offsetof(Thread, java.pin_count))]); }

void unpin(Assembler& as, Label decline) {
  const Address count = dword[thread_field(offsetof(Thread, java.pin_count))];
  as.cmp(count, 0);
  as.jump_if(Condition::Equal, decline);
  as.dec(count);
}

void notice_to_agents(Assembler& as, Label decline) {
  as.cmp(byte[thread_field(offsetof(Thread, java.debug.reports_switches))], 0);
  as.jump_if(Condition::NotEqual, decline);
}
void notice_of_unmount(Assembler& as, Label decline) {
  notice_to_agents(as, decline);
  as.cmp(byte[thread_field(offsetof(Thread, java.owes_unblocking))], 0);
  as.jump_if(Condition::NotEqual, decline);
}

void same_bits(Assembler& as) { as.mov(rax, rdi); }
// The processor keeps every order but that of a store and a later load.
void fence(Assembler& as, MemoryOrder order) {
  if (order == MemoryOrder::SequentiallyConsistent) full_fence(as);
}
void spin_wait(Assembler& as) { as.pause(); }

void square_root(Assembler& as) {
  as.movq(xmm0, rdi);
  as.sqrtsd(xmm0, xmm0);
  as.movq(rax, xmm0);
}

void count_bits(Assembler& as, int width, Label decline) {
  if (__builtin_cpu_supports("popcnt")) {
    as.popcnt(rax.changeBit(width), rdi.changeBit(width));
  } else {
    as.jump(decline);
  }
}

// Into rax, from the offset rdx. A field of another class at the referent's offset is enqueued too.
void load_any_reference(Assembler& as, const RegExp& place) {
  before_weak_read(as, place);
  load_value(as, BasicType::Reference, rax, place);
  after_reference_read(as, eax);
  if (!barrier::uses_satb) return;
  // Reference may not be loaded yet.
  load_vm_address(as, rcx, &known::Reference_referent.offset);
  as.cmp(edx, dword[rcx]);
  const Skip elsewhere = as.skip_if(Condition::NotEqual);
  after_weak_read(as, eax);
  as.land(elsewhere);
}

// The object is in esi, the offset in rdx, and the operands from r8 on.
void unsafe_access(Assembler& as, const UnsafeAccess& access) {
  using Operation = UnsafeOperation;
  const BasicType type = access.type;
  const int bits = is_wide(type) ? 64 : 32;
  as.mov(esi, esi);
  const RegExp place = rdx + as.start_of(rsi, rsi);
  if (type == BasicType::Reference && access.operation != Operation::Get) before_reference_write(as, place);
  if (type == BasicType::Reference && access.operation != Operation::Get && access.operation != Operation::Put)
    before_reference_exchange(as, place);
  switch (access.operation) {
    case Operation::Get:
      if (type == BasicType::Reference) return load_any_reference(as, place);
      load_value(as, type, rax, place);
      if (type == BasicType::Boolean) {
        as.test(eax, eax);
        as.setne(al);
      }
      return;
    case Operation::Put:
      store_value(as, type, place, r8);
      fence(as, access.order);
      return;
    case Operation::GetAndSet: as.xchg(ptr[place], r8.changeBit(bits)); break;
    case Operation::GetAndAdd:
      as.lock();
      as.xadd(ptr[place], r8.changeBit(bits));
      break;
    case Operation::CompareAndSet:
    case Operation::CompareAndExchange:
      as.mov(rax, r8);
      as.lock();
      as.cmpxchg(ptr[place], (is_wide(type) ? r10 : r9).changeBit(bits));
      if (access.operation == Operation::CompareAndSet) return_whether(as, Condition::Equal);
      as.mov(r8, rax);
      break;
  }
  if (type == BasicType::Reference) after_reference_write(as, place);
  as.mov(rax, r8);
}

// Short fills, whose time would go to calling a native method. It is a stub since a stub may fault on a mapped file.
// The object is in esi, the offset in rdx, the size in r8 and the byte in r10.
void set_memory(Assembler& as, Label decline) {
  constexpr int kVectorSize = 16, kLargestSize = 512;
  as.lea(rax, ptr[r8 - kVectorSize]);
  as.cmp(rax, kLargestSize - kVectorSize);
  as.jump_if(Condition::Above, decline);
  as.mov(esi, esi);
  as.lea(rdx, ptr[rdx + as.start_of(rsi, rsi)]);
  as.movzx(ecx, r10b);
  as.imul(ecx, ecx, 0x0101'0101);
  as.movd(xmm0, ecx);
  as.pshufd(xmm0, xmm0, 0);
  // From the end. The last store may overlap the one before it.
  const Label next = as.new_label();
  as.bind(next);
  as.movups(ptr[rdx + rax], xmm0);
  as.sub(rax, kVectorSize);
  as.jump_if(Condition::Greater, next);
  as.movups(ptr[rdx], xmm0);
}

// Only the copies that the stub CopyPrimitives makes without a frame, so that a bus error can become an exception.
void copy_memory(Assembler& as, Label decline) {
  const Reg64 size = r11, from = r12, to = r13;
  as.lea(rax, ptr[size - kLeastBytesWithoutFrame]);
  as.cmp(rax, kMostBytesWithoutFrame - kLeastBytesWithoutFrame);
  as.jump_if(Condition::Above, decline);
  as.mov(from.cvt32(), esi);
  as.lea(from, ptr[rdx + as.start_of(from, from)]);
  as.mov(to.cvt32(), r8d);
  as.lea(to, ptr[r9 + as.start_of(to, to)]);
  as.mov(rax, from);
  as.sub(rax, to);
  as.cmp(rax, size);
  as.jump_if(Condition::Below, decline);
  as.mov(rax, to);
  as.mov(rcx, from);
  as.mov(rdx, size);
  as.jump_to_stub(Stub::CopyPrimitives);
}

// `decline` goes to the method's own code, and needs rbx and the arguments as they came. A return follows.
void write_stub(Assembler& as, KnownMethod id, Label decline) {
  switch (id) {
#define INTRINSIC(method, names, nodes, entry) \
  case KnownMethod::method:                    \
    entry;                                     \
    break;
#define STUB(...) __VA_ARGS__
#define LEAF(name)
#define NONE
#include "intrinsics/table.def"
    default: break;
  }
}

}  // namespace
}  // namespace x64

const void* generate_intrinsic_stub(const Method& method, KnownMethod id, const void* ordinary_entry) {
  return x64::generate_entry(method, ordinary_entry,
                             [&](x64::Assembler& as, x64::Label decline) { x64::write_stub(as, id, decline); });
}

}  // namespace ijen
