#include "machine/stubs.h"

#include "base/fatal.h"
#include "base/imaged.h"
#include "code/cells.h"
#include "code/frame_layout.h"
#include "debugging/attention.h"
#include "execution/entries.h"
#include "execution/slow_paths.h"
#include "execution/unwind.h"
#include "loading/load.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "runtime/calls.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/copying.h"
#include "x64/stubs/debugging_stubs.h"
#include "x64/stubs/site_stubs.h"

namespace ijen {
namespace x64 {
namespace {

const Address kException = dword[thread_field(offsetof(Thread, exception))];
const Address kLockTop = qword[thread_field(offsetof(Thread, java.locks.top))];

// The stack is aligned, and all that the anchor points at is above the stack pointer.
void unwind_and_resume(Assembler& as) {
  as.sub(rsp, align_up(sizeof(Resumption), 16));
  as.mov(rdi, kThread);
  as.mov(rsi, rsp);
  call_vm_function(as, unwind);
  resume(as);
}

constexpr int kXmmSaveSize = kStackXmmCount * 8 + 8;

void save_stack_registers(Assembler& as) {
  static_assert(std::size(kStackRegisters) == frame::kSavedRegisters);
  for (const Reg64& reg : kStackRegisters) as.push(reg);
  as.sub(rsp, kXmmSaveSize);
  for (int i = 0; i < kStackXmmCount; ++i) as.movsd(qword[rsp + 8 * i], Xmm(kFirstStackXmm + i));
}

void restore_stack_registers(Assembler& as) {
  for (int i = 0; i < kStackXmmCount; ++i) as.movsd(Xmm(kFirstStackXmm + i), qword[rsp + 8 * i]);
  as.lea(rsp, ptr[rsp + kXmmSaveSize]);
  for (int i = frame::kSavedRegisters; i-- > 0;) as.pop(kStackRegisters[i]);
}

// Calls the SlowPath in rcx.
void call_slow_path(Assembler& as) {
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rsp);
  save_stack_registers(as);
  as.mov(rdi, kThread);
  as.mov(rsi, rax);
  as.mov(rdx, rbx);
  as.call(rcx);
  as.cmp(kException, 0);
  const Skip thrown = as.skip_if(Condition::NotEqual);
  restore_stack_registers(as);
  as.ret();
  as.land(thrown);
  unwind_and_resume(as);
}

// Looks for the class `wanted` among the secondaries of the class rax. Changes rcx.
void find_secondary(Assembler& as, const Reg32& wanted, Label missing) {
  const Address list = dword[rax + offsetof(Class, secondary_list)];
  as.mov(ecx, dword[rax + offsetof(Class, secondary_count)]);
  as.shl(ecx, 3);
  as.add(ecx, list);
  const Label next = as.here();
  as.cmp(ecx, list);
  as.jump_if(Condition::Equal, missing);
  as.sub(ecx, sizeof(Secondary));
  as.cmp(wanted, dword[rcx + offsetof(Secondary, type)]);
  as.jump_if(Condition::NotEqual, next);
}

bool is_array_subtype(const Class* sub, const Class* super) { return sub->is_secondary_subtype_of(*super); }

void is_secondary_subtype(Assembler& as) {
  const Label missing = as.new_label();
  as.cmp(eax, ebx);
  const Skip same = as.skip_if(Condition::Equal);
  find_secondary(as, ebx, missing);
  as.land(same);
  as.ret();

  as.bind(missing);
  as.cmp(byte[rbx + offsetof(Class, kind)], static_cast<int>(ClassKind::ObjectArray));
  const Skip arrays = as.skip_if(Condition::Equal);
  as.ret();
  as.land(arrays);
  // Intrinsics call this with the stack aligned the other way.
  as.push(rbp);
  as.mov(rbp, rsp);
  as.push(rax);
  as.and_(rsp, -16);
  as.push(rax);
  save_stack_registers(as);
  // Optimized code has values in these too.
  constexpr int kFirstOther = kFirstStackXmm + kStackXmmCount, kOthers = 16 - kFirstOther;
  as.sub(rsp, 8 * kOthers);
  for (int i = 0; i < kOthers; ++i) as.movsd(qword[rsp + 8 * i], Xmm(kFirstOther + i));
  as.mov(edi, eax);
  as.mov(esi, ebx);
  call_vm_function(as, is_array_subtype);
  for (int i = 0; i < kOthers; ++i) as.movsd(Xmm(kFirstOther + i), qword[rsp + 8 * i]);
  as.add(rsp, 8 * kOthers);
  as.cmp(al, 1);
  restore_stack_registers(as);
  as.pop(rax);
  as.leave();
  as.ret();
}

// With the element's size as a power of two in rcx.
void allocate_array_inline(Assembler& as) {
  constexpr int kLongestInBuffer = 1 << 24;
  const Address top = qword[thread_field(offsetof(Thread, mutator.tlab.top))];
  const Label slow = as.new_label();
  as.cmp(eax, kLongestInBuffer);
  as.jump_if(Condition::Above, slow);
  as.mov(edx, eax);
  as.shl(edx, cl);
  // Rounding up also makes room for the gap before 8-byte elements.
  as.add(edx, Array::data_offset(BasicType::Int) + kObjectAlignment - 1);
  as.test(ecx, ecx);
  const Skip wider = as.skip_if(Condition::NotEqual);
  as.add(edx, Array::data_offset(BasicType::Byte) - Array::data_offset(BasicType::Int));
  as.land(wider);
  as.and_(edx, -static_cast<int>(kObjectAlignment));
  as.mov(rcx, top);
  as.add(rdx, rcx);
  as.cmp(rdx, qword[thread_field(offsetof(Thread, mutator.tlab.end))]);
  as.jump_if(Condition::Above, slow);
  as.mov(top, rdx);
  as.mov(dword[rcx + Object::kClassOffset], ebx);
  as.mov(dword[rcx + Array::kLengthOffset], eax);
  as.mov(rax, rcx);
  as.shr(rax, kRefShift);
  as.ret();
  as.bind(slow);
  as.jump_to_stub(Stub::AllocateArray);
}

void new_array(Assembler& as) {
  as.mov(ecx, size_shift(BasicType::Reference));
  allocate_array_inline(as);
}

void new_primitive_array(Assembler& as) {
  as.mov(ecx, ebx);
  as.and_(ecx, 3);  // As size_shift().
  load_vm_address(as, rdx, primitive_array_classes);
  as.mov(ebx, dword[rdx + rbx * sizeof(Meta<Class>)]);
  allocate_array_inline(as);
}

void lock(Assembler& as) {
  const Label slow = as.new_label();
  try_lock(as, eax, rcx, edx, slow);
  as.ret();
  as.bind(slow);
  as.jump_to_stub(Stub::LockSlowly);
}

// Leaves the flags "above" if the entry is another frame's, and "equal" if it is this frame's and recursive.
void compare_lock_frame(Assembler& as, const RegExp& entry) {
  as.lea(edx, ptr[rbp + LockEntry::kFrameTag]);
  as.xor_(edx, dword[entry + offsetof(LockEntry, frame)]);
  as.cmp(edx, LockEntry::kRecursive);
}

// Of the top entry, rcx, whose object is in rax.
void pop_lock(Assembler& as, Label slow) {
  compare_lock_frame(as, rcx);
  as.jump_if(Condition::Above, slow);
  as.lea(rcx, ptr[rcx - sizeof(LockEntry)]);
  as.mov(kLockTop, rcx);
  const Skip recursive = as.skip_if(Condition::Equal);
  as.mov(edx, -static_cast<int>(status::kHeld));
  as.lock();
  as.xadd(dword[in_object(rax, Object::kStatusOffset)], edx);
  as.test(dl, status::kParked);
  const Skip sleepers = as.skip_if(Condition::NotEqual);
  as.land(recursive);
  as.ret();
  as.land(sleepers);
  as.jump_to_stub(Stub::WakeSleeper);
}

void unlock(Assembler& as) {
  const Label slow = as.new_label();
  as.mov(rcx, kLockTop);
  as.cmp(eax, dword[rcx + offsetof(LockEntry, object)]);
  as.jump_if(Condition::NotEqual, slow);
  pop_lock(as, slow);
  as.bind(slow);
  as.jump_to_stub(Stub::UnlockSlowly);
}

void unlock_method(Assembler& as) {
  const Label slow = as.new_label();
  as.mov(rcx, kLockTop);
  as.mov(eax, dword[rcx + offsetof(LockEntry, object)]);
  as.test(eax, eax);
  as.jump_if(Condition::Equal, slow);
  compare_lock_frame(as, rcx - sizeof(LockEntry));
  as.jump_if(Condition::BelowOrEqual, slow);
  pop_lock(as, slow);
  as.bind(slow);
  as.jump_to_stub(Stub::LeaveLockedFrame);
}

void dispatch(Assembler& as, bool through_interface) {
  const Label slow = as.new_label();
  if (through_interface) as.mov(edx, dword[rbx + offsetof(MethodSlot, referenced)]);
  as.mov(ebx, dword[rbx + offsetof(MethodSlot, dispatched)]);
  as.test(ebx, ebx);
  as.jump_if(Condition::Equal, slow);
  if (through_interface) {
    // Resolution fills `referenced` first, but we read it first: a stale null only sends us the slow way.
    // The receiver must have the interface that the call names. Finding that one's itable proves it.
    as.cmp(dword[rbx + offsetof(Method, dispatch_index)], 0);
    const Skip no_itable = as.skip_if(Condition::Sign);
    as.cmp(edx, dword[rbx + offsetof(Method, holder)]);
    const Skip same = as.skip_if(Condition::Equal);
    as.land(no_itable);
    find_secondary(as, edx, slow);
    as.land(same);
  }
  select_from_tables(as, slow);
  as.mov(eax, ecx);
  as.ret();
  as.bind(slow);
  as.xor_(ebx, ebx);
  as.jump_to_stub(Stub::ResolveCall);
}

void miss(Assembler& as, bool through_interface) {
  if (!through_interface) {
    as.mov(ecx, dword[rbx + offsetof(InlineCache, only_target)]);
    as.test(ecx, ecx);
    const Skip overridable = as.skip_if(Condition::Equal);
    as.mov(eax, ecx);
    as.ret();
    as.land(overridable);
  }
  as.cmp(dword[rbx + offsetof(InlineCache, slot)], 0);
  const Skip filled = as.skip_if(Condition::NotEqual);
  as.jump_to_stub(Stub::ResolveCall);
  as.land(filled);
  const Address second = dword[rbx + offsetof(InlineCache, second)];
  as.cmp(second, 0);
  const Skip has_second = as.skip_if(Condition::NotEqual);
  as.mov(second, eax);
  as.land(has_second);
  static_assert(offsetof(InlineCache, others_count) == offsetof(InlineCache, second_count) + 4);
  as.xor_(ecx, ecx);
  as.cmp(second, eax);
  as.setne(cl);
  as.inc(dword[rbx + rcx * 4 + offsetof(InlineCache, second_count)]);
  as.mov(ebx, dword[rbx + offsetof(InlineCache, slot)]);
  dispatch(as, through_interface);
}

void dispatch_virtual(Assembler& as) { dispatch(as, false); }
void dispatch_interface(Assembler& as) { dispatch(as, true); }
void miss_virtual(Assembler& as) { miss(as, false); }
void miss_interface(Assembler& as) { miss(as, true); }

// The x87's partial remainder is exact and has the dividend's sign, as Java's has.
void remainder(Assembler& as, BasicType type) {
  constexpr int kIncomplete = 0x04;
  const RegExp spare = rsp - 8;
  const Address operand = type == BasicType::Float ? dword[spare] : qword[spare];
  for (const Xmm& value : {xmm1, xmm0}) {
    store_value(as, type, spare, value);
    as.fld(operand);
  }
  const Label again = as.here();
  as.fprem();
  as.fnstsw(ax);
  as.test(ah, kIncomplete);
  as.jump_if(Condition::NotEqual, again);
  as.fstp(operand);
  as.fstp(st0);
  load_value(as, type, xmm0, spare);
  as.ret();
}

void float_remainder(Assembler& as) { remainder(as, BasicType::Float); }
void double_remainder(Assembler& as) { remainder(as, BasicType::Double); }

void keep_alive(uint32_t reference) { barrier::take_hold(Ref<>::from_bits(reference)); }

void call_keep_alive(Assembler& as) {
  constexpr int kXmmCount = 16, kXmmSize = 16;
  as.push(rbp);
  as.mov(rbp, rsp);
  // With rax, these are the general registers that C++ may change.
  for (const Reg64& reg : kArguments) as.push(reg);
  as.and_(rsp, -16);
  as.sub(rsp, kXmmCount * kXmmSize);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(ptr[rsp + kXmmSize * i], Xmm(i));
  as.mov(edi, eax);
  call_vm_function(as, keep_alive);
  for (int i = 0; i < kXmmCount; ++i) as.movaps(Xmm(i), ptr[rsp + kXmmSize * i]);
  as.lea(rsp, ptr[rbp - sizeof(void*) * std::size(kArguments)]);
  for (size_t i = std::size(kArguments); i-- > 0;) as.pop(kArguments[i]);
  as.pop(rbp);
  as.ret();
}

void log_reference(Assembler& as) {
  const Address top = qword[thread_field(offsetof(Thread, mutator.satb_queue.top))];
  as.test(eax, eax);
  const Skip is_null = as.skip_if(Condition::Equal);
  as.push(rcx);
  as.mov(rcx, top);
  as.cmp(rcx, qword[thread_field(offsetof(Thread, mutator.satb_queue.end))]);
  const Skip is_full = as.skip_if(Condition::Equal);
  as.mov(dword[rcx], eax);
  as.add(rcx, sizeof(StoredRef));
  as.mov(top, rcx);
  as.pop(rcx);
  as.land(is_null);
  as.ret();
  as.land(is_full);
  as.pop(rcx);
  call_keep_alive(as);
}

void log_overwritten(Assembler& as) {
  // The heap lies above metaspace. For a lower address, the store that follows is to fault.
  as.cmp(rax, metaspace::kHighest);
  const Skip in_heap = as.skip_if(Condition::AboveOrEqual);
  as.ret();
  as.land(in_heap);
  as.mov(eax, dword[rax]);
  as.jump_to_stub(Stub::LogReference);
}

void call_from_cpp(Assembler& as) {
  constexpr Reg64 kKept[] = {rbx, r12, r13, r14, r15};
  static_assert(frame::kSavedAnchor == -static_cast<int>(sizeof(Anchor)));
  as.push(rbp);
  as.mov(rbp, rsp);
  as.push(qword[rdi + offsetof(Thread, anchor.return_address)]);
  as.push(qword[rdi + offsetof(Thread, anchor.frame)]);
  for (const Reg64& reg : kKept) as.push(reg);
  as.push(rax);  // Aligns the stack.
  as.mov(kThread, rdi);
  as.mov(rbx, rsi);
  as.mov(rax, rdx);

  const Label next = as.here();
  as.cmp(ecx, Thread::kRegisterArguments);
  const Skip copied = as.skip_if(Condition::BelowOrEqual);
  as.dec(ecx);
  as.mov(rdx, qword[rax + rcx * 8]);
  as.mov(qword[extra_argument(0) + rcx * 8], rdx);
  as.jump(next);
  as.land(copied);
  for (int i = 0; i < Thread::kRegisterArguments; ++i) as.mov(kArguments[i], qword[rax + 8 * i]);
  call_method(as);

  as.pop(rcx);
  as.mov(rcx, kThread);
  for (size_t i = std::size(kKept); i-- > 0;) as.pop(kKept[i]);
  as.pop(qword[rcx + offsetof(Thread, anchor.frame)]);
  as.pop(qword[rcx + offsetof(Thread, anchor.return_address)]);
  as.pop(rbp);
  as.ret();
}

void first_call(Assembler& as) {
  keeping_arguments(as, [&] {
    as.mov(edi, ebx);
    call_vm_function(as, choose_entry);
  });
  as.jmp(rax);
}

void compile_and_enter(Assembler& as) {
  keeping_arguments(as, [&] {
    as.mov(edi, ebx);
    call_vm_function(as, compile_for_call);
  });
  as.jmp(rax);
}

void native_entry(Assembler& as) {
  as.push(rbp);
  as.mov(rbp, rsp);
  as.mov(dword[rbp + frame::kMethod], ebx);
  store_any_arguments(as);
  as.movzx(eax, byte[rdi + offsetof(MethodInfo, argument_slots)]);
  as.neg(rax);
  as.lea(rax, ptr[rbp + rax * frame::kSlotSize + frame::kFirstSlot]);
  as.and_(rax, -16);
  as.mov(rsp, rax);
  as.cmp(rsp, qword[thread_field(offsetof(Thread, poll_limit))]);
  const Skip no_request = as.skip_if(Condition::Above);
  as.call_stub(Stub::CheckEntry);
  as.mov(ebx, dword[rbp + frame::kMethod]);
  as.land(no_request);

  as.lea(rax, ptr[rsp - 8]);
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rax);
  as.mov(rdi, kThread);
  as.mov(esi, ebx);
  as.lea(rdx, ptr[rbp + frame::kFirstSlot]);
  as.mov(eax, dword[rbx + offsetof(Method, extras_if_any)]);
  code_is_debuggable ? call_vm_function(as, debugging::run_native)
                     : as.call(qword[rax + offsetof(MethodExtras, native_body)]);
  as.cmp(kException, 0);
  const Skip thrown = as.skip_if(Condition::NotEqual);
  as.leave();
  as.ret();
  as.land(thrown);
  as.sub(rsp, 16);
  unwind_and_resume(as);
}

// Tail-calls the method rbx on the receiver, whose class decides.
void link_to_overridable(Assembler& as) {
  const Label not_in_tables = as.new_label();
  auto restore_arguments = [&] {
    as.movq(rcx, xmm0);
    as.movq(rdx, xmm1);
  };
  as.mov(eax, dword[in_object(rdi, Object::kClassOffset)]);
  as.movq(xmm0, rcx);
  as.movq(xmm1, rdx);
  select_from_tables(as, not_in_tables);
  as.mov(ebx, ecx);
  restore_arguments();
  jump_to_method(as);

  as.bind(not_in_tables);
  restore_arguments();
  keeping_arguments(as, [&] {
    as.mov(edi, eax);
    as.mov(esi, ebx);
    call_vm_function(as, select_method);
  });
  as.test(eax, eax);
  const Skip failed = as.skip_if(Condition::Equal);
  as.mov(ebx, eax);
  jump_to_method(as);
  as.land(failed);
  as.mov(eax, dword[in_object(rdi, Object::kClassOffset)]);
  as.jump_to_stub(Stub::ThrowSelectionError);
}

void select_and_call(Assembler& as) {
  as.mov(ebx, eax);
  link_to_overridable(as);
}

// The callee ignores arguments past its own, so dropping the MemberName takes no code.
void handle_primitive(Assembler& as, HandlePrimitive primitive, int argument_slots) {
  const int last = argument_slots - 1;
  if (primitive == HandlePrimitive::InvokeBasic) {
    as.mov(eax, edi);
    as.mov(eax, dword[in_object(rax, known::MethodHandle_form.offset)]);
    as.mov(eax, dword[in_object(rax, known::LambdaForm_vmentry.offset)]);
  } else if (last < Thread::kRegisterArguments) {
    as.mov(eax, kArguments[last].cvt32());
  } else {
    as.mov(eax, dword[extra_argument(last)]);
  }
  as.mov(ebx, dword[in_object(rax, known::MemberName_target.offset)]);
  if (primitive != HandlePrimitive::InvokeBasic && primitive != HandlePrimitive::LinkToStatic) {
    as.and_(edi, edi);
    const Skip not_null = as.skip_if(Condition::NotEqual);
    as.jump_to_stub(Stub::ThrowNullPointer);
    as.land(not_null);
    if (primitive != HandlePrimitive::LinkToSpecial) return link_to_overridable(as);
  }
  jump_to_method(as);
}

const uint8_t* generate(Assembler& as, std::string_view name, FunctionRef<void(Assembler&)> write,
                        CodeKind kind = CodeKind::Stub) {
  write(as);
  const uint8_t* start = as.install_stub(name, kind);
  require(start != nullptr, "the code cache has no room for the stubs");
  return start;
}

const uint8_t* generate_slow_path(Assembler& as, std::string_view name, SlowPath function, const uint8_t* caller) {
  return generate(as, name, [&](Assembler& /*as*/) {
    load_vm_address(as, rcx, function);
    as.jmp(word_holding(caller));
  });
}

}  // namespace
}  // namespace x64

void generate_stubs() {
  const x64::Assembler::Lease lease;
  x64::Assembler& as = *lease;
  auto generate = [&](std::string_view name, void (*write)(x64::Assembler&), CodeKind kind = CodeKind::Stub) {
    return x64::generate(as, name, write, kind);
  };
  const uint8_t* caller = generate("stub: slow path", x64::call_slow_path);
  const void** table = Thread::stub_table;
#define SLOW_PATH(id, function) *table++ = x64::generate_slow_path(as, "stub: " #id, slow_path::function, caller);
#define STUB(id, generator) *table++ = generate("stub: " #id, x64::generator);
#include "machine/stubs.def"
#undef SLOW_PATH
#undef STUB

  Method::first_call_entry = generate("stub: first call", x64::first_call);
  shared_entries.native = generate("stub: native method", x64::native_entry, CodeKind::NativeEntry);
  shared_entries.call_from_cpp = generate("stub: call from C++", x64::call_from_cpp, CodeKind::CallStub);
}

const void* generate_forwarding() {
  using namespace x64;  // NOLINT(google-build-using-namespace)
  const Assembler::Lease lease;
  Assembler& as = *lease;
  as.mov(eax, dword[rbx + offsetof(Method, extras_if_any)]);
  as.mov(eax, dword[rax + offsetof(MethodExtras, history)]);
  as.mov(ebx, dword[rax + offsetof(MethodHistory, successor)]);
  jump_to_method(as);
  return as.install_stub("stub: superseded method");
}

const void* generate_handle_primitive(const Method& method) {
  const x64::Assembler::Lease lease;
  IMAGED static const void* known[static_cast<int>(HandlePrimitive::LinkToInterface)][UINT8_MAX + 1];
  const void*& stub = known[static_cast<int>(method.primitive) - 1]
                           [method.primitive == HandlePrimitive::InvokeBasic ? 0 : method.info->argument_slots];
  if (stub != nullptr) return stub;
  x64::handle_primitive(*lease, method.primitive, method.info->argument_slots);
  return stub = (*lease).install_stub("stub: method handle");
}

}  // namespace ijen
