// The rules for values: constants, locals, arrays, arithmetic, the stack and results.
#include "verify/instruction_rules.h"

#include <fmt/core.h>

#include <array>

namespace ijen {
namespace {

using Kind = SlotType::Kind;

// The typed families of instructions come in this order. Those for locals and results stop after Reference.
struct Family {
  BasicType element;
  Kind value;
  Fault wrong_array;
};
constexpr Family kFamilies[] = {
    {BasicType::Int, Kind::Int, Fault::NotIntArray},
    {BasicType::Long, Kind::Long, Fault::NotLongArray},
    {BasicType::Float, Kind::Float, Fault::NotFloatArray},
    {BasicType::Double, Kind::Double, Fault::NotDoubleArray},
    {BasicType::Reference, Kind::Reference, Fault::NotReferenceArray},
    {BasicType::Byte, Kind::Int, Fault::NotByteArray},
    {BasicType::Char, Kind::Int, Fault::NotCharArray},
    {BasicType::Short, Kind::Int, Fault::NotShortArray},
};

// The effect in bytecodes.def, for the instructions that deal in primitives alone. Top is "nothing".
struct PrimitiveEffect {
  Kind popped_first = Kind::Top;
  Kind popped_second = Kind::Top;
  Kind pushed = Kind::Top;
};
constexpr auto kPrimitiveEffects = [] {
  std::array<PrimitiveEffect, kOpCount> effects{};
  for (int op = 0; op < kOpCount; ++op) {
    const std::string_view effect = OpInfo::kTable[op].effect;
    if (effect.find_first_of("A?") != std::string_view::npos) continue;
    const auto kind_at = [&](size_t at) { return SlotType::of(basic_type_of(effect[at])).kind(); };
    const size_t arrow = effect.find('>');
    if (arrow > 0) effects[op].popped_first = kind_at(arrow - 1);
    if (arrow > 1) effects[op].popped_second = kind_at(arrow - 2);
    if (arrow + 1 < effect.size()) effects[op].pushed = kind_at(arrow + 1);
  }
  return effects;
}();

Fault fault_expecting(SlotType expected) {
  switch (expected.kind()) {
    case Kind::Int: return Fault::NotInt;
    case Kind::Float: return Fault::NotFloat;
    case Kind::Long: return Fault::NotLong;
    case Kind::Double: return Fault::NotDouble;
    default: return Fault::NotReference;
  }
}

bool is_array_of(SlotType array, BasicType element) {
  if (element == BasicType::Reference) return array.is_reference_array();
  return array == SlotType::array_of(element) ||
         (element == BasicType::Byte && array == SlotType::array_of(BasicType::Boolean));
}

}  // namespace

InstructionRules::InstructionRules(Verification& verification, const MethodCode& code, TypeFrame& frame)
    : verification_(verification),
      file_(verification.file),
      report_(verification.report),
      types_(verification.types),
      code_(code),
      frame_(frame),
      access_(file_.pool().size(), Access::Unknown) {}

// JVMS 4.10.1.6.
void InstructionRules::enter_method() {
  const MethodInfo& method = code_.method();
  max_stack_ = method.max_stack;
  max_locals_ = method.max_locals;
  is_constructor_ = file_.utf8(method.name) == "<init>";
  frame_.reset(method);
  size_t next = 0;
  if ((method.flags & acc::kStatic) == 0) {
    frame_.set_this_uninitialized(is_constructor_ && types_.this_class() != known_type::kObject);
    frame_.set_local(next++, frame_.this_uninitialized() ? Kind::UninitializedThis : types_.this_class());
  }
  const Signature signature = types_.signature_of(method);
  for (const SlotType parameter : signature.parameters) {
    frame_.set_local(next++, parameter);
    if (parameter.is_wide()) frame_.set_local(next++, parameter.wide_end());
  }
  result_ = signature.result;
}

bool InstructionRules::apply(const Instruction& instruction) {
  const Op op = instruction.op();
  SlotType array;
  switch (op) {
    case Op::aconst_null: return push(Kind::Null);
    case Op::ldc... Op::ldc2_w: return push_constant(instruction.pool_index());

    case Op::iload... Op::aload: return load(instruction.local(), kFamilies[op - Op::iload].value);
    case Op::iload_0... Op::aload_3: return load((op - Op::iload_0) % 4, kFamilies[(op - Op::iload_0) / 4].value);
    case Op::istore... Op::astore: return store(instruction.local(), kFamilies[op - Op::istore].value);
    case Op::istore_0... Op::astore_3: return store((op - Op::istore_0) % 4, kFamilies[(op - Op::istore_0) / 4].value);
    case Op::iinc: return check_local(instruction.local(), Kind::Int);

    case Op::iaload... Op::saload: return load_element(op - Op::iaload);
    case Op::iastore... Op::sastore: return store_element(op - Op::iastore);
    case Op::arraylength: return pop_array(-1, array) && push(Kind::Int);

    case Op::pop:
    case Op::pop2:
      if (!check_whole_values(0, op - Op::pop + 1)) return false;
      frame_.drop(op - Op::pop + 1);
      return true;
    case Op::dup... Op::dup_x2: return duplicate(1, op - Op::dup);
    case Op::dup2... Op::dup2_x2: return duplicate(2, op - Op::dup2);
    case Op::swap:
      if (!check_whole_values(0, 1) || !check_whole_values(1, 1)) return false;
      std::swap(frame_.top(2)[0], frame_.top(2)[1]);
      return true;

    case Op::if_acmpeq:
    case Op::if_acmpne: return pop_compared_reference() && pop_compared_reference();
    case Op::monitorenter:
    case Op::monitorexit: return pop_compared_reference();
    case Op::ifnull:
    case Op::ifnonnull: return pop_any_reference();

    case Op::jsr:
    case Op::jsr_w:
      if (!verification_.infers()) return report_.refuse(Fault::Subroutine, {static_cast<int>(op)});
      return push(SlotType::return_address(instruction.branch_target()));
    case Op::ret:
      if (verification_.infers()) return check_local(instruction.local(), Kind::ReturnAddress);
      return report_.refuse(instruction.is_wide() ? Fault::WideSubroutine : Fault::Subroutine, {static_cast<int>(op)});
    case Op::ireturn... Op::areturn: return return_value(kFamilies[op - Op::ireturn].value);
    case Op::return_: return return_void();
    case Op::athrow: return pop_instance(known_type::kThrowable, Fault::NotThrowable);

    case Op::getstatic... Op::putfield: return access_field(op, instruction.pool_index());
    case Op::invokevirtual... Op::invokedynamic: return call(op, instruction.pool_index());

    case Op::new_: return push(SlotType::uninitialized(instruction.bci()));
    case Op::newarray: return allocate_array(1, SlotType::array_of(BasicType{instruction.byte(1)}));
    case Op::anewarray:
      array = types_.of_class_entry(instruction.pool_index());
      return allocate_array(1, array.with_dimensions(array.dimensions() + 1));
    case Op::multianewarray:
      return allocate_array(instruction.byte(3), types_.of_class_entry(instruction.pool_index()));
    case Op::checkcast: return pop(known_type::kObject) && push(types_.of_class_entry(instruction.pool_index()));
    case Op:: instanceof: return pop(known_type::kObject) && push(Kind::Int);

    default: return apply_primitive_effect(op);
  }
}

bool InstructionRules::apply_primitive_effect(Op op) {
  const PrimitiveEffect& effect = kPrimitiveEffects[static_cast<int>(op)];
  return (effect.popped_first == Kind::Top || pop(effect.popped_first)) &&
         (effect.popped_second == Kind::Top || pop(effect.popped_second)) &&
         (effect.pushed == Kind::Top || push(effect.pushed));
}

bool InstructionRules::push_constant(PoolIndex index) {
  switch (file_.tag(index)) {
    case Tag::Integer: return push(Kind::Int);
    case Tag::Float: return push(Kind::Float);
    case Tag::Long: return push(Kind::Long);
    case Tag::Double: return push(Kind::Double);
    case Tag::String: return push(known_type::kString);
    case Tag::Class: return push(known_type::kClass);
    case Tag::MethodHandle: return push(known_type::kMethodHandle);
    case Tag::MethodType: return push(known_type::kMethodType);
    default: return push(types_.signature_of(index).result);
  }
}

bool InstructionRules::check_local(size_t index, Kind kind) {
  const SlotType found = frame_.local(index);
  const bool is_wide = SlotType(kind).is_wide();
  const bool fits = kind == Kind::Reference ? found.is_any_reference() : found.kind() == kind;
  if (fits && (!is_wide || frame_.local(index + 1) == found.wide_end())) return true;

  Fault fault = Fault::WrongLocal;
  if (is_wide) {
    fault = index + 1 >= frame_.local_count() ? Fault::UnsetLocalPair : Fault::WrongLocalPair;
  } else if (index >= frame_.local_count()) {
    fault = index >= max_locals_ ? Fault::LocalOutOfRange : Fault::UnsetLocal;
  } else if (found.kind() == Kind::ReturnAddress) {
    fault = Fault::ReturnAddressLoaded;
  }
  std::string expected;
  switch (kind) {
    case Kind::Reference: expected = "a reference"; break;
    case Kind::ReturnAddress: expected = "a return address"; break;
    default: expected = types_.describe(kind);
  }
  return refuse_type(fault, found, fmt::format("{} in local variable {}", expected, index), static_cast<int>(index));
}

bool InstructionRules::load(size_t index, Kind kind) { return check_local(index, kind) && push(frame_.local(index)); }

bool InstructionRules::store(size_t index, Kind kind) {
  SlotType value = kind;
  if (kind == Kind::Reference) {
    value = peek();
    if (!(value.kind() == Kind::ReturnAddress ? pop(value) : pop_any_reference())) return false;
  } else if (!pop(value)) {
    return false;
  }
  const size_t last = value.is_wide() ? index + 1 : index;
  if (last >= max_locals_) return report_.refuse(Fault::LocalOutOfRange);
  if (index > frame_.local_count() && !report_.spend(index - frame_.local_count())) return false;
  // Inference leaves the other half of a broken pair, since a load looks at both and a subroutine may not touch it.
  if (!verification_.infers()) {
    if (frame_.local(index).is_wide_end()) frame_.set_local(index - 1, Kind::Top);
    if (frame_.local(last).is_wide()) frame_.set_local(last + 1, Kind::Top);
  }
  frame_.set_local(index, value);
  if (value.is_wide()) frame_.set_local(last, value.wide_end());
  return true;
}

bool InstructionRules::load_element(int family) {
  SlotType array;
  if (!pop(Kind::Int) || !pop_array(family, array)) return false;
  if (kFamilies[family].value != Kind::Reference) return push(kFamilies[family].value);
  return push(array == Kind::Null ? array : array.with_dimensions(array.dimensions() - 1));
}

bool InstructionRules::store_element(int family) {
  const Kind value = kFamilies[family].value;
  SlotType array;
  return pop(value == Kind::Reference ? known_type::kObject : value) && pop(Kind::Int) && pop_array(family, array);
}

// A negative family takes any array.
bool InstructionRules::pop_array(int family, SlotType& array) {
  array = peek();
  // Inference names the array that it wanted, whatever it finds.
  if (!(verification_.infers() ? pop(array) : pop_any_reference())) return false;
  if (array == Kind::Null) return true;
  if (family < 0) return array.is_array() || refuse_type(Fault::NotArray, array, "an array");
  const BasicType element = kFamilies[family].element;
  return is_array_of(array, element) ||
         refuse_type(kFamilies[family].wrong_array, array, fmt::format("an array of {}", type_keyword(element)));
}

// Whether the one or two slots that lie `below_top` can be moved without cutting a long or a double.
bool InstructionRules::check_whole_values(size_t below_top, size_t slots) {
  // Inference has Top on the stack only where a subroutine hides an uninitialized object, which was one slot.
  const auto is_single = [&](SlotType type) {
    return !type.is_wide() && !type.is_wide_end() && (type != Kind::Top || verification_.infers());
  };
  constexpr std::string_view kExpected = "a value of one slot";
  if (frame_.depth() <= below_top) return report_.refuse(Fault::StackUnderflow);
  const SlotType upper = frame_.peek(below_top);
  if (slots == 1) return is_single(upper) || refuse_type(Fault::SplitValue, upper, kExpected);
  if (upper.is_wide_end()) return true;
  if (!is_single(upper)) return refuse_type(Fault::SplitPair, upper, kExpected);
  return check_whole_values(below_top + 1, 1);
}

// Copies the top `slots` to below the `under` slots that come next.
bool InstructionRules::duplicate(size_t slots, size_t under) {
  if (!check_whole_values(0, slots) || (under != 0 && !check_whole_values(slots, under))) return false;
  if (frame_.depth() + slots > max_stack_) return report_.refuse(Fault::StackOverflow);
  for (size_t i = 0; i < slots; ++i) frame_.push(frame_.peek(slots - 1));
  if (under != 0) {
    const std::span<SlotType> moved = frame_.top(under + 2 * slots).first(under + slots);
    std::rotate(moved.begin(), moved.begin() + static_cast<ptrdiff_t>(under), moved.end());
  }
  return true;
}

bool InstructionRules::allocate_array(int lengths, SlotType array) {
  for (int i = 0; i < lengths; ++i) {
    if (!pop(Kind::Int)) return false;
  }
  return push(array);
}

bool InstructionRules::return_value(Kind kind) {
  const SlotType value = kind == Kind::Reference ? peek() : kind;
  if (!(kind == Kind::Reference ? pop_compared_reference() : pop(kind))) return false;
  if (result_ == Kind::Top) return report_.refuse(Fault::UnwantedResult);
  return verification_.subtyping.is_assignable(value, result_) ||
         refuse_type(Fault::WrongResult, value, types_.describe(result_));
}

bool InstructionRules::return_void() {
  if (result_ != Kind::Top) return report_.refuse(Fault::MissingResult);
  return !(is_constructor_ && frame_.this_uninitialized()) || report_.refuse(Fault::ThisUninitialized);
}

bool InstructionRules::pop_checked(SlotType expected, Fault mismatch) {
  const size_t needed = expected.is_wide() && !verification_.infers() ? 2 : 1;
  if (frame_.depth() < needed) return report_.refuse(Fault::StackUnderflow);
  const SlotType found = frame_.peek();
  // The end of a long or a double always lies on its start.
  if (expected.is_wide() ? found == expected.wide_end() : verification_.subtyping.is_assignable(found, expected)) {
    frame_.drop(expected.is_wide() ? 2 : 1);
    return true;
  }
  const bool is_wrong_class = expected.kind() == Kind::Reference && found.is_initialized_reference();
  return refuse_type(is_wrong_class ? mismatch : fault_expecting(expected), found, types_.describe(expected));
}

bool InstructionRules::pop_any_reference() {
  if (frame_.depth() == 0) return report_.refuse(Fault::StackUnderflow);
  if (!frame_.peek().is_any_reference()) return refuse_type(Fault::NotReference, frame_.peek(), "a reference");
  frame_.drop(1);
  return true;
}

// Where only type checking lets an uninitialized object through.
bool InstructionRules::pop_compared_reference() {
  return verification_.infers() ? pop(known_type::kObject) : pop_any_reference();
}

// Where inference has a message of its own for anything but an instance of a class.
bool InstructionRules::pop_instance(SlotType expected, Fault mismatch) {
  if (verification_.infers() && frame_.depth() != 0 && (!peek().is_initialized_reference() || peek().is_array())) {
    return refuse_type(Fault::NotInstance, peek(), types_.describe(expected));
  }
  return pop(expected, mismatch);
}

bool InstructionRules::refuse_type(Fault fault, SlotType found, std::string_view expected, int number) {
  const std::string reason = fmt::format("Expected {}, but found {}", expected, types_.describe(found));
  return report_.refuse(fault, {.number = number, .reason = reason});
}

}  // namespace ijen
