#include "verify/slot_effect.h"

#include "classfile/descriptor.h"

namespace ijen {
namespace {

SlotEffect popping(int slots, BasicType pushed) {
  SlotEffect effect{static_cast<uint16_t>(slots)};
  effect.push(pushed);
  return effect;
}

int argument_slots(const ClassFile& file, PoolIndex call) {
  if (const int slots = file.use(call).argument_slots; slots < 255) return slots;
  int slots = 0;
  for (const std::string_view type : Parameters(file.name_and_type(file.name_and_type_of(call)).descriptor.text())) {
    slots += slot_count(basic_type_of(type[0]));
  }
  return slots;
}

}  // namespace

SlotEffect operand_slot_effect(const ClassFile& file, Instruction instruction) {
  const Op op = instruction.op();
  if (is_jsr(op)) return popping(0, BasicType::Int);
  if (op == Op::multianewarray) return popping(instruction.byte(3), BasicType::Reference);

  const PoolIndex index = instruction.pool_index();
  const Tag tag = file.tag(index);
  if (tag == Tag::Unusable || tag == Tag::Utf8) return {};
  const BasicType type = file.use(index).type;
  switch (op) {
    case Op::getfield: return popping(1, type);
    case Op::putstatic: return popping(slot_count(type), BasicType::Void);
    case Op::putfield: return popping(1 + slot_count(type), BasicType::Void);
    case Op::invokestatic:
    case Op::invokedynamic: return popping(argument_slots(file, index), type);
    case Op::invokevirtual:
    case Op::invokespecial:
    case Op::invokeinterface: return popping(1 + argument_slots(file, index), type);
    default: return popping(0, type);  // getstatic and the forms of ldc
  }
}

}  // namespace ijen
