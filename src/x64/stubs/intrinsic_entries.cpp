#include "x64/stubs/intrinsic_entries.h"

#include <algorithm>

#include "code/optimized_info.h"
#include "code/shared_code.h"
#include "intrinsics/entry_code.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/stubs/site_stubs.h"

namespace ijen {
namespace x64 {
namespace {

// C takes this many arguments in the registers that Java code has them in, and the rest on the stack.
constexpr int kSharedArguments = 6;

// Whether the leaf can return straight to the caller.
bool can_jump_to(Leaf leaf, int slots) { return !leaf.has(Leaf::kMayDecline) && slots <= kSharedArguments; }

void call_leaf(Assembler& as, Leaf leaf, int slots, Label decline) {
  if (leaf.has(Leaf::kMayPause)) {
    as.mov(kAnchorFrame, rbp);
    as.mov(kAnchorReturn, rsp);
  }
  if (can_jump_to(leaf, slots)) {
    load_vm_address(as, rax, leaf.function);
    as.jmp(rax);
    return;
  }
  // A leaf that declines needs its arguments back.
  const int saved = leaf.has(Leaf::kMayDecline) ? slots : 0;
  const int passed = std::max(slots - kSharedArguments, 0);
  const int padding = (saved + passed + 1) % 2;  // With the return address, an even number of words.
  for (int i = 0; i < saved; ++i) as.push(kArguments[i]);
  if (padding != 0) as.push(rax);
  for (int i = passed - 1; i >= 0; --i) as.push(kArguments[kSharedArguments + i]);
  call_vm_function(as, leaf.function);
  as.add(rsp, (saved + padding + passed) * sizeof(void*));
  if (!leaf.has(Leaf::kMayDecline)) return;

  as.mov(rcx, Leaf::kDeclined);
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

}  // namespace

const void* generate_entry(const Method& method, const void* ordinary_entry,
                           FunctionRef<void(Assembler&, Label)> write) {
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

}  // namespace x64

const void* entry_of_leaf(const Method& method, Leaf leaf, const void* ordinary_entry) {
  const int slots = method.info->argument_slots;
  if (x64::can_jump_to(leaf, slots) && !leaf.has(Leaf::kMayPause)) return leaf.function;
  return x64::generate_entry(method, ordinary_entry,
                             [&](x64::Assembler& as, x64::Label decline) { x64::call_leaf(as, leaf, slots, decline); });
}

}  // namespace ijen
