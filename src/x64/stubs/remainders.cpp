// The stubs for the remainder of two floating-point numbers, for which SSE has no instruction.
#include "x64/assembler/sequences.h"
#include "x64/stubs/generators.h"

namespace ijen::x64 {
namespace {

// The x87's partial remainder is exact and has the dividend's sign, as Java's has.
void remainder(Assembler& as, BasicType type) {
  constexpr int kIncomplete = 0x04;
  const RegExp spare = rsp - 8;  // In the red zone. The x87 takes its numbers only from memory.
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

}  // namespace

void float_remainder(Assembler& as) { remainder(as, BasicType::Float); }
void double_remainder(Assembler& as) { remainder(as, BasicType::Double); }

}  // namespace ijen::x64
