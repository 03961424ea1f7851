#include "x64/stubs/site_stubs.h"

#include "code/frame_layout.h"
#include "execution/sites.h"
#include "x64/assembler/vm_addresses.h"
#include "x64/host/register_dump.h"
#include "x64/stubs/generators.h"

namespace ijen {
namespace x64 {

// Of a call through the thread. Each call of optimized code takes at least as much, so patches never overlap.
constexpr int kPatchSize = 7;

// With its place in a RegisterDump at the stack pointer.
void for_each_dumped_register(auto general, auto floating) {
  for (int i = 0; i < 16; ++i) {
    if (Reg64(i) != rsp && Reg64(i) != rbp && Reg64(i) != kThread)
      general(Reg64(i), qword[rsp + offsetof(RegisterDump, general) + 8 * i]);
    floating(Xmm(i), qword[rsp + offsetof(RegisterDump, floating) + 8 * i]);
  }
}

void resume(Assembler& as) {
  as.mov(rbp, qword[rsp + offsetof(Resumption, frame)]);
  as.mov(rdx, qword[rsp + offsetof(Resumption, pc)]);
  as.mov(rax, qword[rsp + offsetof(Resumption, value)]);
  as.mov(rcx, qword[rsp + offsetof(Resumption, image_size)]);
  as.mov(rsp, qword[rsp + offsetof(Resumption, stack_pointer)]);
  as.test(ecx, ecx);
  const Skip no_image = as.skip_if(Condition::Equal);
  as.mov(rsi, qword[thread_field(offsetof(Thread, frame_image))]);
  as.mov(rdi, rsp);
  as.rep();
  as.movsb();
  as.land(no_image);
  as.mov(kContext.cvt32(), dword[rbp + frame::kContext]);
  as.jmp(rdx);
}

void resume_from_cpp(Assembler& as) {
  as.mov(kThread, rdi);
  as.mov(rsp, rsi);
  resume(as);
}

// The stack pointer is at the RegisterDump.
void return_from_site(Assembler& as) {
  for_each_dumped_register([&](const Reg64& reg, const Address& place) { as.mov(reg, place); },
                           [&](const Xmm& reg, const Address& place) { as.movsd(reg, place); });
  as.add(rsp, sizeof(RegisterDump));
  as.ret();
}

void serve_any_site(Assembler& as) {
  // From the stack pointer up: a Resumption, padding, the RegisterDump and the return address.
  constexpr int kBelowDump = align_up(sizeof(Resumption), 16) + 8;
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rsp);
  as.sub(rsp, sizeof(RegisterDump));
  for_each_dumped_register([&](const Reg64& reg, const Address& place) { as.mov(place, reg); },
                           [&](const Xmm& reg, const Address& place) { as.movsd(place, reg); });
  as.sub(rsp, kBelowDump);
  as.mov(rdi, kThread);
  as.mov(rsi, rsp);
  call_vm_function(as, serve_site);

  const Label elsewhere = as.new_label();
  as.test(al, al);
  as.jump_if(Condition::Equal, elsewhere);
  as.add(rsp, kBelowDump);
  return_from_site(as);

  as.bind(elsewhere);
  resume(as);
}

void serve_invalid_call(Assembler& as) {
  as.sub(qword[rsp], kPatchSize);
  as.jump_to_stub(Stub::ServeSite);
}

}  // namespace x64

const int kWordsSavedAtSite = sizeof(x64::RegisterDump) / sizeof(uint64_t);

void patch_return(uint8_t* address) {
  constexpr uint8_t kCallThroughThread[] = {0x41, 0xff, 0x97};  // call [r15 + offset]
  static_assert(sizeof kCallThroughThread + sizeof(int32_t) == x64::kPatchSize);
  std::memcpy(address, kCallThroughThread, sizeof kCallThroughThread);
  store_unaligned<int32_t>(address + sizeof kCallThroughThread, x64::Assembler::offset_of(Stub::ServeInvalidCall));
}

}  // namespace ijen
