// The static constraints on one instruction's operands (JVMS 4.9.1), but for branch targets and local variables,
// which each verifier reports in its own way.
#pragma once

#include "classfile/bytecodes.h"
#include "verify/verification.h"

namespace ijen {

// The typing rules rely on it: they read the pool entry of an instruction without looking at its tag.
bool check_operands(Verification& verification, const Instruction& instruction);

}  // namespace ijen
