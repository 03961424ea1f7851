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

void serve_any_site(Assembler& as) {
  // From the stack pointer up: a Resumption, padding, the RegisterDump and the return address.
  constexpr int kDump = align_up(sizeof(Resumption), 16) + 8;
  constexpr int kSize = kDump + sizeof(RegisterDump);
  auto for_each_register = [](auto general, auto floating) {
    for (int i = 0; i < 16; ++i) {
      if (Reg64(i) != rsp && Reg64(i) != rbp && Reg64(i) != kThread)
        general(Reg64(i), qword[rsp + kDump + offsetof(RegisterDump, general) + 8 * i]);
      floating(Xmm(i), qword[rsp + kDump + offsetof(RegisterDump, floating) + 8 * i]);
    }
  };
  as.mov(kAnchorFrame, rbp);
  as.mov(kAnchorReturn, rsp);
  as.sub(rsp, kSize);
  for_each_register([&](const Reg64& reg, const Address& place) { as.mov(place, reg); },
                    [&](const Xmm& reg, const Address& place) { as.movsd(place, reg); });
  as.mov(rdi, kThread);
  as.mov(rsi, rsp);
  call_vm_function(as, serve_site);
  const Label elsewhere = as.new_label();
  as.test(al, al);
  as.jump_if(Condition::Equal, elsewhere);
  for_each_register([&](const Reg64& reg, const Address& place) { as.mov(reg, place); },
                    [&](const Xmm& reg, const Address& place) { as.movsd(reg, place); });
  as.add(rsp, kSize);
  as.ret();
  as.bind(elsewhere);
  resume(as);
}

void serve_invalid_call(Assembler& as) {
  as.sub(qword[rsp], kPatchSize);
  as.jump_to_stub(Stub::ServeSite);
}

}  // namespace x64

void patch_return(uint8_t* address) {
  constexpr uint8_t kCallThroughThread[] = {0x41, 0xff, 0x97};  // call [r15 + offset]
  static_assert(sizeof kCallThroughThread + sizeof(int32_t) == x64::kPatchSize);
  std::memcpy(address, kCallThroughThread, sizeof kCallThroughThread);
  store_unaligned<int32_t>(address + sizeof kCallThroughThread, x64::Assembler::offset_of(Stub::ServeInvalidCall));
}

}  // namespace ijen
