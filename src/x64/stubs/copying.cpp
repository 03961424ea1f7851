// The stubs that copy part of an array for optimized code.
//
// Each copies rdx bytes from the address rcx to the address rax, which may overlap. It keeps all registers but these,
// xmm0 and xmm1.
#include <cstring>

#include "x64/assembler/arithmetic.h"
#include "x64/assembler/sequences.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/generators.h"
#include "x64/stubs/vm_calls.h"

namespace ijen::x64 {
namespace {

void move_bytes(void* to, const void* from, size_t size) { std::memmove(to, from, size); }
void move_references(StoredRef* to, const StoredRef* from, size_t size) {
  barrier::copy(to, from, size / sizeof(StoredRef));
}

void call_keeping_registers(Assembler& as, const void* function) {
  save_stack_registers(as, kOptimizedXmmCount);
  as.mov(rdi, rax);
  as.mov(rsi, rcx);
  call_vm_function(as, function);
  restore_stack_registers(as, kOptimizedXmmCount);
  as.ret();
}

// A short copy reads both its ends, which may meet, and then writes them.
void copy_any(Assembler& as, Label long_copy, const void* for_long_copies) {
  const Label medium = as.new_label();
  as.cmp(rdx, 32);
  as.jump_if(Condition::Above, medium);
  for (const int size : {16, 8, 4}) {
    as.cmp(edx, size);
    const Skip shorter = as.skip_if(Condition::Below);
    auto load = [&](const Xmm& to, const RegExp& from) {
      if (size == 16) return as.movups(to, ptr[from]);
      load_floating(as, size == 4, to, ptr[from]);
    };
    auto store = [&](const RegExp& to, const Xmm& from) {
      if (size == 16) return as.movups(ptr[to], from);
      store_floating(as, size == 4, ptr[to], from);
    };
    load(xmm0, rcx);
    load(xmm1, rcx + rdx - size);
    store(rax, xmm0);
    store(rax + rdx - size, xmm1);
    as.ret();
    as.land(shorter);
  }
  // Up to three bytes are left.
  as.test(edx, edx);
  const Skip empty = as.skip_if(Condition::Equal);
  as.push(rbx);
  as.movzx(ebx, byte[rcx + rdx - 1]);
  as.cmp(edx, 1);
  const Skip one = as.skip_if(Condition::Equal);
  as.movzx(ecx, word[rcx]);
  as.mov(word[rax], cx);
  as.land(one);
  as.mov(byte[rax + rdx - 1], bl);
  as.pop(rbx);
  as.land(empty);
  as.ret();

  // Backward, unless that would overwrite what it has yet to read.
  as.bind(medium);
  as.cmp(rdx, kMostBytesWithoutFrame);
  as.jump_if(Condition::Above, long_copy);
  as.sub(rcx, rax);
  as.cmp(rcx, rdx);
  as.lea(rcx, ptr[rcx + rax]);
  as.jump_if(Condition::Below, long_copy);
  as.movups(xmm1, ptr[rcx]);
  const Label next = as.here();
  as.movups(xmm0, ptr[rcx + rdx - 16]);
  as.movups(ptr[rax + rdx - 16], xmm0);
  as.sub(edx, 16);
  as.cmp(edx, 16);
  as.jump_if(Condition::Above, next);
  as.movups(ptr[rax], xmm1);
  as.ret();

  as.bind(long_copy);
  call_keeping_registers(as, for_long_copies);
}

}  // namespace

void copy_primitives(Assembler& as) { copy_any(as, as.new_label(), reinterpret_cast<const void*>(move_bytes)); }

// What is copied here lies on two cards at most.
void copy_references(Assembler& as) {
  static_assert(kMostBytesWithoutFrame <= kLeastObjectAlignment << barrier::kReferencesToCardShift);
  const Label in_cpp = as.new_label();
  if (barrier::uses_satb) {
    test_marking(as);
    as.jump_if(Condition::NotEqual, in_cpp);
  }
  if (barrier::uses_load_barrier) {
    test_evacuating(as);
    as.jump_if(Condition::NotEqual, in_cpp);
  }
  as.push(rbx);
  after_reference_write(as, rax, rbx);
  after_reference_write(as, rax + rdx - 1, rbx);
  as.pop(rbx);
  copy_any(as, in_cpp, reinterpret_cast<const void*>(move_references));
}

}  // namespace ijen::x64
