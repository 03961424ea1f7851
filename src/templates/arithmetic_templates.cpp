// The templates of arithmetic, conversion and comparison.
#include "templates/templates.h"

namespace ijen::codegen {

void write_operation(Tier& tier, Operation operation, Kind kind) {
  const Operand right = tier.stack.pop_operand(kind);
  const Register left = tier.stack.pop(kind);
  tier.as.compute(operation, machine_type_of(kind), left, right);
  tier.stack.push(kind, left);
}

// Of integers.
void write_division(Tier& tier, Operation operation, Kind kind) {
  const Operand divisor = tier.stack.pop_operand(kind);
  const Register value = tier.stack.pop(kind);
  const MachineType type = machine_type_of(kind);
  if (divisor.is_constant() && divisor.constant() > 1) {
    tier.as.divide_by_constant(operation, type, value, divisor.constant());
  } else {
    tier.as.divide(operation, type, value, divisor, tier.defer_throw(Stub::ThrowDivisionByZero));
  }
  tier.stack.push(kind, value);
}

void write_shift(Tier& tier, Operation operation, Kind kind) {
  const Operand count = tier.stack.pop_operand(Kind::Int);
  const Register value = tier.stack.pop(kind);
  tier.as.compute(operation, machine_type_of(kind), value, count);
  tier.stack.push(kind, value);
}

void write_negation(Tier& tier, Kind kind) {
  const Register value = tier.stack.pop(kind);
  tier.as.negate(machine_type_of(kind), value);
  tier.stack.push(kind, value);
}

void write_conversion(Tier& tier, Kind from, BasicType to) {
  const Register value = tier.stack.pop(from);
  const Register result = is_floating(from) == is_floating(to) ? value : tier.stack.allocate(kind_of(to));
  tier.as.convert(machine_type_of(to), result, machine_type_of(from), value);
  tier.stack.push(kind_of(to), result);
}

void write_long_comparison(Tier& tier) {
  const Operand right = tier.stack.pop_operand(Kind::Long);
  const Register left = tier.stack.pop(Kind::Long);
  if (const std::optional<Op> branch = tier.take_following_branch(true)) {
    tier.stack.flush();
    return tier.branch_if({I64, left, relation_of(*branch), right});
  }
  tier.as.compare(I64, left, left, right);
  tier.stack.push(Kind::Int, left);
}

void write_floating_comparison(Tier& tier, Kind kind, int if_nan) {
  const Register right = tier.stack.pop(kind);
  const Register left = tier.stack.pop(kind);
  const MachineType type = machine_type_of(kind);
  if (const std::optional<Op> branch = tier.take_following_branch(false)) {
    const Relation relation = relation_of(*branch);
    const bool asks_for_less = relation == Less || relation == LessOrEqual;
    const bool nan_counts_as_less = if_nan < 0;
    tier.stack.flush();
    return tier.branch_if({type, left, relation, right, asks_for_less == nan_counts_as_less});
  }
  tier.as.compare(type, kScratchA, left, right, if_nan);
  tier.stack.push(Kind::Int, kScratchA);
}

}  // namespace ijen::codegen
