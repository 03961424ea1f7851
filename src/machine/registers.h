// The registers of generated code, by their roles, and the two conventions by which it calls.
//
// A call of a Java method passes the callee's Method in kCallee, and argument slot i in kArguments[i]. A floating-point
// number travels as its bits, and slots beyond the registers go through the thread. The result comes back in kResult.
// Only kThread and kFrame survive such a call. Since no callee saves a register for its caller, a frame holds all its
// own values, and the collector, an exception or a deoptimization can deal with each frame by itself.
//
// A call of a stub passes two values in kScratchA and kScratchB, and gets its result in kScratchA. A stub may change
// any scratch register, and keeps all others. stubs.def lists the stubs.
//
// The processor's folder says which of its registers has which role.
#pragma once

#include <cstdint>

#include "code/frame_layout.h"
#include "thread/thread.h"

namespace ijen::codegen {

class Register {
 public:
  constexpr Register() = default;  // None.
  // By the processor's own numbers.
  static constexpr Register general(int number) { return Register(number); }
  static constexpr Register floating(int number) { return Register(kFirstFloating + number); }

  bool exists() const { return code_ != kNone; }
  bool is_floating() const { return exists() && code_ >= kFirstFloating; }
  int number() const { return code_ % kFirstFloating; }
  bool operator==(const Register&) const = default;

 private:
  static constexpr uint8_t kFirstFloating = 64, kNone = UINT8_MAX;

  constexpr explicit Register(int code) : code_(static_cast<uint8_t>(code)) {}

  uint8_t code_ = kNone;  // One byte, so that an Address fits in a word.
};

// The running Thread.
extern const Register kThread;
// The base of the newest frame, and the end of the stack. code/frame_layout.h shows what lies between them.
extern const Register kFrame;
extern const Register kStackPointer;
// The frame's frame::kContext, which is loaded again after each call of a method.
extern const Register kContext;

// These hold nothing from one bytecode to the next.
extern const Register kScratchA;
extern const Register kScratchB;
extern const Register kScratchC;
extern const Register kScratchD;
extern const Register kFloatingScratch;

inline constexpr const Register& kResult = kScratchA;
inline constexpr const Register& kCallee = kScratchB;
// They may be the same registers as kScratchC, kScratchD and those of the operand stack.
extern const Register kArguments[Thread::kRegisterArguments];

// The top of the operand stack is kept in these: first the general ones, and then the floating ones.
inline constexpr int kGeneralOperands = frame::kSavedRegisters;
inline constexpr int kFloatingOperands = 6;
extern const Register kOperandRegisters[kGeneralOperands + kFloatingOperands];

// The interpreter's current instruction, and the first free slot of its operand stack.
extern const Register kBytecode;
extern const Register kFreeSlot;

}  // namespace ijen::codegen
