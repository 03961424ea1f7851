// The stubs that lock and unlock an object for which no other thread contends. runtime/monitors.h has the model.
#include "x64/assembler/sequences.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

// Leaves the flags "above" if the entry is another frame's, and "equal" if it is this frame's and recursive.
void compare_lock_frame(Assembler& as, const RegExp& entry) {
  as.lea(edx, ptr[rbp + LockEntry::kFrameTag]);
  as.xor_(edx, dword[entry + offsetof(LockEntry, frame)]);
  as.cmp(edx, LockEntry::kRecursive);
}

// Unlocks the object rax, whose entry rcx is the newest, and returns.
void pop_lock(Assembler& as, Label slow) {
  const Label wake_sleeper = as.new_near_label();
  compare_lock_frame(as, rcx);
  as.jump_if(Condition::Above, slow);
  unlock_newest(as, rcx, rax, edx, Condition::Equal, wake_sleeper);
  as.ret();
  as.bind(wake_sleeper);
  as.jump_to_stub(Stub::WakeSleeper);
}

}  // namespace

void lock(Assembler& as) {
  const Label slow = as.new_label();
  const Label rare = as.new_label();
  std::function<void()> write_rare;
  try_lock(as, eax, rcx, edx, slow, [&](std::function<void()> write) {
    write_rare = std::move(write);
    return rare;
  });
  as.ret();
  as.bind(rare);
  write_rare();
  as.bind(slow);
  as.jump_to_stub(Stub::LockSlowly);
}

void unlock(Assembler& as) {
  const Label slow = as.new_label();
  as.mov(rcx, qword[thread_field(offsetof(Thread, java.locks.top))]);
  as.cmp(eax, dword[rcx + offsetof(LockEntry, object)]);
  as.jump_if(Condition::NotEqual, slow);
  pop_lock(as, slow);
  as.bind(slow);
  as.jump_to_stub(Stub::UnlockSlowly);
}

void unlock_method(Assembler& as) {
  const Label slow = as.new_label();
  as.mov(rcx, qword[thread_field(offsetof(Thread, java.locks.top))]);
  as.mov(eax, dword[rcx + offsetof(LockEntry, object)]);
  as.test(eax, eax);
  as.jump_if(Condition::Equal, slow);
  // If the entry below is this frame's too, the method has left a monitor locked.
  compare_lock_frame(as, rcx - sizeof(LockEntry));
  as.jump_if(Condition::BelowOrEqual, slow);
  pop_lock(as, slow);
  as.bind(slow);
  as.jump_to_stub(Stub::LeaveLockedFrame);
}

}  // namespace ijen::x64
