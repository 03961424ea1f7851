// The intrinsics that are machine code, written at a method's first call.
#include "intrinsics/intrinsics.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "code/optimized_info.h"
#include "intrinsics/unsafe_access.h"
#include "loading/loader.h"
#include "object/identity_hash.h"
#include "object/known.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/site_stubs.h"

namespace ijen {
namespace x64 {
namespace {

// `decline` goes to the ordinary entry, and needs rbx and the arguments as they came.
using Generator = void (*)(Assembler& as, Label decline);

void load_class(Assembler& as, const Reg32& to, const Reg32& object) {
  as.mov(to, object);
  as.mov(to, dword[in_object(to, Object::kClassOffset)]);
}

void load_class_of_mirror(Assembler& as, const Reg32& to, const Reg32& mirror) {
  as.mov(to, mirror);
  as.mov(to, dword[in_object(to, known::Class_vm_class.offset)]);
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

void construct_object(Assembler& as, Label /*decline*/) {
  load_class(as, eax, edi);
  as.test(byte[rax + offsetof(Class, traits)], trait::kConstructsInVm);
  const Skip ordinary = as.skip_if(Condition::Equal);
  as.mov(eax, edi);
  as.jump_to_stub(Stub::RegisterFinalizer);
  as.land(ordinary);
}

void get_class(Assembler& as, Label /*decline*/) {
  load_class(as, eax, edi);
  as.mov(eax, dword[rax + offsetof(Class, mirror)]);
}

void identity_hash(Assembler& as, Label decline) {
  as.and_(edi, edi);
  as.jump_if(Condition::Equal, decline);
  as.mov(eax, dword[in_object(rdi, Object::kStatusOffset)]);
  as.shr(eax, status::kHashShift);
  as.jump_if(Condition::Equal, decline);
  as.imul(eax, eax, kHashSpreader);
  as.and_(eax, kHashMask);
}

void is_instance(Assembler& as, Label /*decline*/) {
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

void is_array(Assembler& as, Label /*decline*/) {
  load_class_of_mirror(as, eax, edi);
  as.cmp(dword[rax + offsetof(Class, component)], 0);
  return_whether(as, Condition::NotEqual);
}

void is_primitive(Assembler& as, Label /*decline*/) {
  load_class_of_mirror(as, eax, edi);
  as.cmp(byte[rax + offsetof(Class, kind)], static_cast<int>(ClassKind::Primitive));
  return_whether(as, Condition::Equal);
}

void is_interface(Assembler& as, Label /*decline*/) {
  load_class_of_mirror(as, eax, edi);
  as.test(word[rax + offsetof(Class, flags)], acc::kInterface);
  return_whether(as, Condition::NotEqual);
}

void refers_to(Assembler& as, Label /*decline*/) {
  as.mov(edi, edi);
  as.cmp(esi, dword[in_object(rdi, known::Reference_referent.offset)]);
  return_whether(as, Condition::Equal);
}

void current_thread(Assembler& as, Label /*decline*/) {
  as.mov(eax, dword[thread_field(offsetof(Thread, java.object))]);
}
void same_bits(Assembler& as, Label /*decline*/) { as.mov(rax, rdi); }
void nothing(Assembler& /*as*/, Label /*decline*/) {}
void fence(Assembler& as, Label /*decline*/) { full_fence(as); }
void spin_wait(Assembler& as, Label /*decline*/) { as.pause(); }

void square_root(Assembler& as, Label /*decline*/) {
  as.movq(xmm0, rdi);
  as.sqrtsd(xmm0, xmm0);
  as.movq(rax, xmm0);
}

template <int bits>
void count_bits(Assembler& as, Label decline) {
  __builtin_cpu_supports("popcnt") ? as.popcnt(rax.changeBit(bits), rdi.changeBit(bits)) : as.jump(decline);
}

struct Row {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Generator generator;
};

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
constexpr Row kRows[] = {
    {"java/lang/Object", "<init>", "()V", construct_object},
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", get_class},
    {"java/lang/Object", "hashCode", "()I", identity_hash},
    {"java/lang/System", "identityHashCode", "(Ljava/lang/Object;)I", identity_hash},
    {"java/lang/Class", "isInstance", "(Ljava/lang/Object;)Z", is_instance},
    {"java/lang/Class", "isAssignableFrom", "(Ljava/lang/Class;)Z", is_assignable_from},
    {"java/lang/Class", "isArray", "()Z", is_array},
    {"java/lang/Class", "isPrimitive", "()Z", is_primitive},
    {"java/lang/Class", "isInterface", "()Z", is_interface},
    {"java/lang/ref/Reference", "refersTo0", "(Ljava/lang/Object;)Z", refers_to},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", current_thread},
    {"java/lang/Thread", "onSpinWait", "()V", spin_wait},
    {"java/lang/Float", "floatToRawIntBits", "(F)I", same_bits},
    {"java/lang/Float", "intBitsToFloat", "(I)F", same_bits},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", same_bits},
    {"java/lang/Double", "longBitsToDouble", "(J)D", same_bits},
    {"java/lang/Math", "sqrt", "(D)D", square_root},
    {"java/lang/StrictMath", "sqrt", "(D)D", square_root},
    {"java/lang/Integer", "bitCount", "(I)I", count_bits<32>},
    {"java/lang/Long", "bitCount", "(J)I", count_bits<64>},
    {kUnsafe, "loadFence", "()V", nothing},
    {kUnsafe, "storeFence", "()V", nothing},
    {kUnsafe, "fullFence", "()V", fence},
};

// After a load from the offset rdx into rax. A field of another class at the referent's offset is logged too.
void keep_alive_if_referent(Assembler& as) {
  if (!barrier::uses_satb) return;
  // Reference may not be loaded yet.
  load_vm_address(as, rcx, &known::Reference_referent.offset);
  as.cmp(edx, dword[rcx]);
  const Skip elsewhere = as.skip_if(Condition::NotEqual);
  after_weak_read(as, eax);
  as.land(elsewhere);
}

void write_unsafe_access(Assembler& as, const UnsafeAccess& access) {
  using Operation = UnsafeAccess::Operation;
  const BasicType type = access.type;
  const RegExp place = rdx + in_object(rsi, 0);
  const int bits = is_wide(type) ? 64 : 32;
  as.mov(esi, esi);
  if (type == BasicType::Reference && access.operation != Operation::Get) before_reference_write(as, place);
  switch (access.operation) {
    case Operation::Get:
      load_value(as, type, rax, place);
      if (type == BasicType::Reference) keep_alive_if_referent(as);
      if (type == BasicType::Boolean) {
        as.test(eax, eax);
        as.setne(al);
      }
      return;
    case Operation::Put:
      store_value(as, type, place, r8);
      if (access.is_volatile) full_fence(as);
      return;
    case Operation::Swap: as.xchg(ptr[place], r8.changeBit(bits)); break;
    case Operation::Add:
      as.lock();
      as.xadd(ptr[place], r8.changeBit(bits));
      break;
    case Operation::Set:
    case Operation::Exchange:
      as.mov(rax, r8);
      as.lock();
      as.cmpxchg(ptr[place], (is_wide(type) ? r10 : r9).changeBit(bits));
      if (access.operation == Operation::Set) return_whether(as, Condition::Equal);
      as.mov(r8, rax);
      break;
  }
  if (type == BasicType::Reference) after_reference_write(as, place);
  as.mov(rax, r8);
}

// C takes this many arguments in the registers that Java code has them in, and the rest on the stack.
constexpr int kSharedArguments = 6;

void call_leaf(Assembler& as, const LeafIntrinsic& leaf, int slots, Label decline) {
  if (leaf.may_pause) {
    as.mov(kAnchorFrame, rbp);
    as.mov(kAnchorReturn, rsp);
  }
  if (!leaf.may_decline && slots <= kSharedArguments) {
    load_vm_address(as, rax, leaf.function);
    return as.jmp(rax);
  }
  const int saved = leaf.may_decline ? slots : 0;
  const int passed = std::max(slots - kSharedArguments, 0);
  const int padding = (saved + passed + 1) % 2;  // With the return address, an even number of words.
  for (int i = 0; i < saved; ++i) as.push(kArguments[i]);
  if (padding != 0) as.push(rax);
  for (int i = passed; i-- > 0;) as.push(kArguments[kSharedArguments + i]);
  call_vm_function(as, leaf.function);
  as.add(rsp, (saved + padding + passed) * sizeof(void*));
  if (!leaf.may_decline) return;

  as.mov(rcx, LeafIntrinsic::kDeclined);
  as.cmp(rax, rcx);
  const Skip declined = as.skip_if(Condition::Equal);
  as.ret();
  as.land(declined);
  // They are now below the stack pointer, in the red zone that signal handlers leave alone.
  for (int i = 0; i < saved; ++i) as.mov(kArguments[i], qword[rsp - (i + 1) * sizeof(void*)]);
  as.jump(decline);
}

// The intrinsic stays the entry of the method rbx, so nothing else leads to the code that is compiled for it.
void jump_to_compiled_code(Assembler& as) {
  const Label none = as.new_label();
  as.mov(r12d, dword[rbx + offsetof(Method, extras_if_any)]);
  as.test(r12d, r12d);
  as.jump_if(Condition::Equal, none);
  as.mov(rax, qword[r12 + offsetof(MethodExtras, optimized)]);
  as.test(rax, rax);
  const Skip not_optimized = as.skip_if(Condition::Equal);
  as.mov(r12, qword[rax + Code::kOptimizedInfoOffset]);
  as.mov(r12d, dword[r12 + offsetof(OptimizedInfo, entry_offset)]);
  as.lea(rax, ptr[rax + r12 + sizeof(Code)]);
  as.jmp(rax);

  as.land(not_optimized);
  as.mov(rax, qword[r12 + offsetof(MethodExtras, baseline)]);
  as.test(rax, rax);
  as.jump_if(Condition::Equal, none);
  as.btr(rax, 0);  // See CodePointer.
  const Skip is_absolute = as.skip_if(Condition::AboveOrEqual);
  load_vm_address(as, r12, &CodePointer::imaged_code_start);
  as.add(rax, qword[r12]);
  as.land(is_absolute);
  as.add(rax, sizeof(Code));
  as.jmp(rax);
  as.bind(none);
}

const void* generate(const Method& method, const void* ordinary_entry, FunctionRef<void(Assembler&, Label)> write) {
  const Assembler::Lease lease;
  Assembler& as = *lease;
  const Label decline = as.new_label();
  write(as, decline);
  as.ret();
  as.bind(decline);
  if (ordinary_entry == shared_entries.interpreter) jump_to_compiled_code(as);
  as.jmp(word_holding(ordinary_entry));
  return as.install_stub("intrinsic: " + std::string(method.name().text()));
}

}  // namespace
}  // namespace x64

namespace {

const x64::Row* find_row(const Method& method) {
  if (!method.holder->loader->is_boot() || method.primitive != HandlePrimitive::None) return nullptr;
  const std::string_view holder = method.holder->name.text();
  for (const x64::Row& row : x64::kRows) {
    if (holder == row.holder && method.name() == row.name && method.descriptor() == row.descriptor)
      return must_run_its_bytecode(method) ? nullptr : &row;
  }
  return nullptr;
}

}  // namespace

bool has_intrinsic(const Method& method) {
  return leaf_intrinsic_of(method) != nullptr || find_row(method) != nullptr || is_vital_intrinsic(method);
}

namespace {

const void* make_intrinsic_entry(Method& method, const void* ordinary_entry) {
  using x64::Assembler;
  using x64::Label;
  if (is_vital_intrinsic(method) && must_run_its_bytecode(method)) return address_of(Stub::EnterVitalMethod);
  if (const auto* row = find_row(method)) return x64::generate(method, ordinary_entry, row->generator);
  if (const LeafIntrinsic* row = leaf_intrinsic_of(method)) {
    const int slots = method.info->argument_slots;
    if (!row->may_decline && !row->may_pause && slots <= x64::kSharedArguments) return row->function;
    return x64::generate(method, ordinary_entry,
                         [&](Assembler& as, Label decline) { x64::call_leaf(as, *row, slots, decline); });
  }
  if (!method.holder->loader->is_boot() || method.holder->name.text() != x64::kUnsafe) return nullptr;
  const std::optional<UnsafeAccess> access = UnsafeAccess::of(method);
  if (!access || must_run_its_bytecode(method)) return nullptr;
  return x64::generate(method, ordinary_entry,
                       [&](Assembler& as, Label /*decline*/) { x64::write_unsafe_access(as, *access); });
}

}  // namespace

const void* intrinsic_entry(Method& method, const void* ordinary_entry) {
  const void* entry = make_intrinsic_entry(method, ordinary_entry);
  if (entry != nullptr && flags.PrintIntrinsics)
    write_console(Console::Out, fmt::format("intrinsic: {}.{}\n", method.holder->java_name(), method.name().text()));
  return entry;
}

}  // namespace ijen
