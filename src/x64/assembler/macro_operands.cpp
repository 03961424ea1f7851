#include "x64/assembler/macro_operands.h"

#include <array>

#include "x64/assembler/arithmetic.h"

namespace ijen {
namespace x64 {
namespace {

using codegen::Relation;

// Xbyak's registers are bit fields, which are slow to put together, so each is made once.
struct Forms {
  Reg narrow;
  Reg wide;
  Reg floating;
};
constexpr auto kForms = [] {
  std::array<Forms, kXmmCount> forms;
  for (int i = 0; i < kXmmCount; ++i) forms[i] = {Reg32(i), Reg64(i), Xmm(i)};
  return forms;
}();

Condition flags_for(Relation relation) {
  switch (relation) {
    case Relation::Equal:
    case Relation::HasNoBitOf: return Condition::Equal;
    case Relation::NotEqual:
    case Relation::HasAnyBitOf: return Condition::NotEqual;
    case Relation::Less: return Condition::Less;
    case Relation::LessOrEqual: return Condition::LessOrEqual;
    case Relation::Greater: return Condition::Greater;
    case Relation::GreaterOrEqual: return Condition::GreaterOrEqual;
    case Relation::BelowOrEqual: return Condition::BelowOrEqual;
    case Relation::Above: return Condition::Above;
    case Relation::AboveOrEqual: return Condition::AboveOrEqual;
  }
  __builtin_unreachable();
}

// NaN counts as below. So a condition that holds for NaN is asked with its smaller side first, as "below", and any
// other with its larger side first, as "above".
Condition set_flags_for_floating(Assembler& as, const codegen::Condition& condition) {
  const Relation relation = condition.relation;
  const bool is_single = condition.type == codegen::F32;
  const bool left_is_smaller = relation == Relation::Less || relation == Relation::LessOrEqual;
  const bool is_strict = relation == Relation::Less || relation == Relation::Greater;
  const Xmm smaller((left_is_smaller ? condition.left : condition.right).reg().number());
  const Xmm larger((left_is_smaller ? condition.right : condition.left).reg().number());
  if (condition.holds_for_nan) {
    compare_floating(as, is_single, smaller, larger);
    return is_strict ? Condition::Below : Condition::BelowOrEqual;
  }
  compare_floating(as, is_single, larger, smaller);
  return is_strict ? Condition::Above : Condition::AboveOrEqual;
}

}  // namespace

const Reg& register_of(codegen::MachineType type, codegen::Register reg) {
  const Forms& forms = kForms[reg.number()];
  if (reg.is_floating()) return forms.floating;
  return has_64_bits(type) ? forms.wide : forms.narrow;
}

RegExp sum_of(codegen::Address address) {
  const auto [index, scale] = address.scaled;
  if (!index.exists()) return Reg64(address.base.number()) + address.offset;
  if (!address.base.exists()) return Reg64(index.number()) * scale + address.offset;
  return Reg64(address.base.number()) + Reg64(index.number()) * scale + address.offset;
}

Address memory_of(codegen::MachineType type, codegen::Address address) {
  return Xbyak::AddressFrame(bits_of(type))[sum_of(address)];
}

RegisterOrMemory operand_of(codegen::MachineType type, codegen::Operand operand) {
  if (operand.is_in_memory()) return RegisterOrMemory(memory_of(type, operand.address()));
  return RegisterOrMemory(register_of(type, operand.reg()));
}

Condition set_flags(Assembler& as, const codegen::Condition& condition) {
  const auto& [type, left, relation, right, holds_for_nan] = condition;
  if (is_floating(type)) return set_flags_for_floating(as, condition);
  if (relation == Relation::HasAnyBitOf || relation == Relation::HasNoBitOf) {
    const auto mask = static_cast<uint32_t>(right.constant());
    const bool one_byte_will_do = left.is_in_memory() && mask <= UINT8_MAX;
    as.test(operand_of(one_byte_will_do ? codegen::U8 : type, left), mask);
  } else if (!right.is_constant()) {
    as.cmp(operand_of(type, left), operand_of(type, right));
  } else if (right.constant() == 0 && left.is_register()) {
    const Reg& value = register_of(type, left.reg());
    as.test(value, value);
  } else {
    as.cmp(operand_of(type, left), right.constant());
  }
  return flags_for(relation);
}

}  // namespace x64

namespace codegen {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names.

constexpr Register general(const Xbyak::Reg64& reg) { return Register::general(reg.getIdx()); }
constexpr Register argument(int slot) { return general(x64::kArguments[slot]); }
constexpr Register general_operand(int number) { return general(x64::kStackRegisters[number]); }
constexpr Register floating_operand(int number) { return Register::floating(x64::kFirstStackXmm + number); }

}  // namespace

constinit const Register kThread = general(x64::kThread);
constinit const Register kFrame = general(rbp);
constinit const Register kStackPointer = general(rsp);
constinit const Register kContext = general(x64::kContext);

constinit const Register kScratchA = general(rax);
constinit const Register kScratchB = general(rbx);
constinit const Register kScratchC = general(rcx);
constinit const Register kScratchD = general(rdx);
constinit const Register kFloatingScratch = Register::floating(0);

constinit const Register kArguments[] = {argument(0), argument(1), argument(2), argument(3),
                                         argument(4), argument(5), argument(6), argument(7)};
constinit const Register kOperandRegisters[] = {general_operand(0),  general_operand(1),  general_operand(2),
                                                general_operand(3),  general_operand(4),  general_operand(5),
                                                floating_operand(0), floating_operand(1), floating_operand(2),
                                                floating_operand(3), floating_operand(4), floating_operand(5)};

// C++ keeps these two, so MacroAssembler::call_function() does.
constinit const Register kBytecode = general(r13);
constinit const Register kFreeSlot = general(r12);

}  // namespace codegen
}  // namespace ijen
