// The intrinsics that are machine code, written at a method's first call.
#include "compiler/intrinsics.h"

#include <algorithm>

#include "compiler/x64/sequences.h"
#include "object/known.h"
#include "runtime/loading/loader.h"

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
  as.test(byte[rax + offsetof(Class, traits)], trait::kFinalizable);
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

void current_thread(Assembler& as, Label /*decline*/) { as.mov(eax, dword[thread_field(offsetof(Thread, object))]); }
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

// Unsafe's accessors are named by an operation, a type and an ordering, and take an object and an offset first.
class UnsafeAccess {
 public:
  static std::optional<UnsafeAccess> of(const Method& method) {
    constexpr std::string_view kPrefix = "(Ljava/lang/Object;J";
    constexpr std::pair<std::string_view, Operation> kOperations[] = {{"getAndAdd", Operation::Add},
                                                                      {"getAndSet", Operation::Swap},
                                                                      {"get", Operation::Get},
                                                                      {"put", Operation::Put},
                                                                      {"compareAndSet", Operation::Set},
                                                                      {"weakCompareAndSet", Operation::Set},
                                                                      {"compareAndExchange", Operation::Exchange}};
    const std::string_view name = method.name().text();
    const std::string_view descriptor = method.descriptor().text();
    if (!descriptor.starts_with(kPrefix) || method.is_static() || name.starts_with("getAndBitwise") ||
        name.ends_with("Address") || name.ends_with("Parts")) {
      return std::nullopt;
    }
    for (const auto& [prefix, operation] : kOperations) {
      if (!name.starts_with(prefix)) continue;
      const std::string_view rest = descriptor.substr(kPrefix.size());
      const BasicType type = operation == Operation::Get ? method.info->result : basic_type_of(rest[0]);
      const bool is_atomic = operation != Operation::Get && operation != Operation::Put;
      const int operands = operation == Operation::Get ? 0 : operation >= Operation::Set ? 2 : 1;
      // More slots mean a byte order; the JDK builds the narrow atomics on those of int.
      if (method.info->argument_slots != 4 + operands * slot_count(type)) return std::nullopt;
      if (is_atomic && type != BasicType::Int && type != BasicType::Long && type != BasicType::Reference)
        return std::nullopt;
      return UnsafeAccess{operation, type, name.ends_with("Volatile")};
    }
    return std::nullopt;
  }

  void write(Assembler& as) const {
    const RegExp place = rdx + in_object(rsi, 0);
    const int bits = is_wide(type) ? 64 : 32;
    as.mov(esi, esi);
    switch (operation) {
      case Operation::Get:
        load_value(as, type, rax, place);
        if (type == BasicType::Boolean) {
          as.test(eax, eax);
          as.setne(al);
        }
        return;
      case Operation::Put:
        store_value(as, type, place, r8);
        if (is_volatile) full_fence(as);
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
        if (operation == Operation::Set) return_whether(as, Condition::Equal);
        as.mov(r8, rax);
        break;
    }
    if (type == BasicType::Reference) after_reference_write(as, place);
    as.mov(rax, r8);
  }

  enum class Operation : uint8_t { Get, Put, Swap, Add, Set, Exchange };
  Operation operation;
  BasicType type;
  bool is_volatile;
};

void call_partial_leaf(Assembler& as, const void* function, Label decline) {
  constexpr int kSaved = 6;
  for (int i = 0; i < kSaved; ++i) as.push(kArguments[i]);
  as.push(rax);
  as.call_function(function);
  as.mov(rcx, LeafIntrinsic::kDeclined);
  as.cmp(rax, rcx);
  const Skip declined = as.skip_if(Condition::Equal);
  as.add(rsp, (kSaved + 1) * sizeof(void*));
  as.ret();
  as.land(declined);
  as.pop(rax);
  for (int i = kSaved; i-- > 0;) as.pop(kArguments[i]);
  as.jump(decline);
}

const void* generate(const Method& method, const void* ordinary_entry, FunctionRef<void(Assembler&, Label)> write) {
  const Assembler::Lease lease;
  Assembler& as = *lease;
  const Label decline = as.new_label();
  write(as, decline);
  as.ret();
  as.bind(decline);
  as.mov(rax, reinterpret_cast<uintptr_t>(ordinary_entry));
  as.jmp(rax);
  return as.install_stub("intrinsic: " + std::string(method.name().text()));
}

}  // namespace
}  // namespace x64

const void* intrinsic_entry(Method& method, const void* ordinary_entry) {
  using x64::Assembler;
  using x64::Label;
  const std::string_view holder = method.holder->name.text();
  if (!method.holder->loader->is_boot() || method.primitive != HandlePrimitive::None) return nullptr;
  auto matches = [&, name = method.name()](const auto& row) {
    return name.text()[0] == row.name[0] && name == row.name && holder == row.holder &&
           method.descriptor() == row.descriptor;
  };
  for (const x64::Row& row : x64::kRows) {
    if (matches(row)) return x64::generate(method, ordinary_entry, row.generator);
  }
  for (const LeafIntrinsic& row : leaf_intrinsics()) {
    if (!matches(row)) continue;
    if (!row.may_decline) return row.function;
    return x64::generate(method, ordinary_entry,
                         [&](Assembler& as, Label decline) { x64::call_partial_leaf(as, row.function, decline); });
  }
  if (holder != x64::kUnsafe) return nullptr;
  const std::optional<x64::UnsafeAccess> access = x64::UnsafeAccess::of(method);
  if (!access) return nullptr;
  return x64::generate(method, ordinary_entry, [&](Assembler& as, Label /*decline*/) { access->write(as); });
}

}  // namespace ijen
