#include "verify/operand_checks.h"

#include "library/version.h"

namespace ijen {
namespace {

constexpr int kVersionOfClassConstants = 49;
constexpr int kVersionOfDynamicCalls = 51;
constexpr int kVersionOfFreeSwitchPadding = 51;
constexpr int kVersionOfInterfaceCode = 52;

template <class... Tags>
constexpr uint32_t tag_set(Tags... tags) {
  return ((1U << static_cast<int>(tags)) | ...);
}

class OperandChecks {
 public:
  OperandChecks(Verification& verification, const Instruction& instruction)
      : verification_(verification), file_(verification.file), instruction_(instruction), op_(instruction.op()) {}

  bool run() {
    switch (op_) {
      case Op::ldc:
      case Op::ldc_w:
      case Op::ldc2_w: return check_constant();
      case Op::tableswitch:
      case Op::lookupswitch: return check_switch();
      case Op::getstatic:
      case Op::putstatic: return check_tag(tag_set(Tag::FieldRef));
      case Op::getfield:
      case Op::putfield: return check_instance_field();
      case Op::invokevirtual:
      case Op::invokespecial:
      case Op::invokestatic:
      case Op::invokeinterface: return check_call();
      case Op::invokedynamic: return check_dynamic_call();
      case Op::newarray: return check_primitive_array();
      case Op::checkcast:
      case Op:: instanceof: return check_tag(tag_set(Tag::Class));
      case Op::new_:
      case Op::anewarray:
      case Op::multianewarray: return check_tag(tag_set(Tag::Class)) && check_allocation();
      default: return true;
    }
  }

 private:
  PoolIndex index() const { return instruction_.pool_index(); }
  bool refuse(Fault fault, int number = 0) { return verification_.report.refuse(fault, {number}); }
  bool refuse_entry(Fault fault) { return refuse(fault, static_cast<int>(index())); }

  bool check_tag(uint32_t allowed) {
    if ((allowed & tag_set(file_.tag(index()))) != 0) return true;
    const bool in_range = index() != PoolIndex::None && static_cast<size_t>(index()) < file_.pool().size();
    return refuse_entry(in_range ? Fault::PoolTag : Fault::PoolIndexRange);
  }

  bool check_constant() {
    uint32_t allowed = tag_set(Tag::Long, Tag::Double);
    if (op_ != Op::ldc2_w) {
      allowed = tag_set(Tag::Integer, Tag::Float, Tag::String, Tag::MethodHandle, Tag::MethodType);
      if (file_.major_version() >= kVersionOfClassConstants) allowed |= tag_set(Tag::Class);
    }
    if (file_.tag(index()) == Tag::Dynamic && is_wide(file_.use(index()).type) == (op_ == Op::ldc2_w)) return true;
    return check_tag(allowed);
  }

  bool check_switch() {
    if (file_.major_version() < kVersionOfFreeSwitchPadding) {
      for (int offset = 1; (instruction_.bci() + offset) % 4 != 0; ++offset) {
        if (instruction_.byte(offset) != 0) return refuse(Fault::SwitchPadding);
      }
    }
    if (op_ == Op::tableswitch) return true;
    for (int i = 1, count = instruction_.case_count(); i < count; ++i) {
      if (instruction_.case_key(i - 1) >= instruction_.case_key(i)) return refuse(Fault::SwitchOrder);
    }
    return true;
  }

  bool check_instance_field() {
    if (!check_tag(tag_set(Tag::FieldRef))) return false;
    return verification_.infers() || !verification_.types.of_class_entry(file_.member(index()).holder).is_array() ||
           refuse_entry(Fault::FieldOfArray);
  }

  bool check_call() {
    uint32_t allowed = tag_set(op_ == Op::invokeinterface ? Tag::InterfaceMethodRef : Tag::MethodRef);
    if (op_ != Op::invokevirtual && file_.major_version() >= kVersionOfInterfaceCode) {
      allowed |= tag_set(Tag::InterfaceMethodRef);
    }
    if (!check_tag(allowed)) return false;
    if (op_ == Op::invokeinterface) {
      if (instruction_.byte(3) != file_.use(index()).argument_slots + 1) return refuse(Fault::InterfaceCallCount);
      if (instruction_.byte(4) != 0) return refuse(Fault::InterfaceCallPadding);
    }
    const MemberRef method = file_.member(index());
    if (method.name.text().starts_with('<')) return check_internal_name(method.name);
    return op_ != Op::invokespecial || check_special_holder(verification_.types.of_class_entry(method.holder));
  }

  bool check_internal_name(Name name) {
    if (name != "<init>") return refuse(Fault::InternalMethod);
    return op_ == Op::invokespecial || refuse(Fault::ConstructorCallKind);
  }

  bool check_special_holder(SlotType holder) {
    TypeTable& types = verification_.types;
    if (holder == types.this_class() || holder == types.super_class()) return true;
    const bool is_interface_method = file_.tag(index()) == Tag::InterfaceMethodRef;
    if ((is_interface_method || !verification_.infers()) && is_direct_interface(holder)) return true;
    if (verification_.infers()) {
      if (holder.is_array() || verification_.report.failure()) return refuse(Fault::SpecialCallHolder);
      // By name, without loading the holder.
      const std::optional<bool> extends =
          verification_.oracle.extends(types.element_name(types.this_class()), types.element_name(holder));
      if (!extends) return verification_.report.oracle_failed();
      return *extends || refuse(Fault::SpecialCallHolder);
    }
    if (!verification_.subtyping.is_assignable(types.this_class(), holder)) return refuse(Fault::SpecialCallHolder);
    return !is_interface_method ||
           refuse(known::jdk_version >= 25 ? Fault::IndirectInterfaceIn25 : Fault::IndirectInterface);
  }

  bool is_direct_interface(SlotType type) {
    if (!verification_.report.spend(file_.interfaces().size())) return false;
    for (const PoolIndex interface : file_.interfaces()) {
      if (verification_.types.of_class_entry(interface) == type) return true;
    }
    return false;
  }

  bool check_dynamic_call() {
    if (verification_.infers() && file_.major_version() < kVersionOfDynamicCalls)
      return refuse(Fault::DynamicCallVersion);
    if (!check_tag(tag_set(Tag::InvokeDynamic))) return false;
    if (instruction_.byte(3) != 0 || instruction_.byte(4) != 0) return refuse(Fault::DynamicCallPadding);
    return !file_.dynamic(index()).name.text().starts_with('<') || refuse(Fault::InternalMethod);
  }

  bool check_primitive_array() {
    const BasicType element{instruction_.byte(1)};
    return (element >= BasicType::Boolean && is_primitive(element)) || refuse(Fault::PrimitiveArrayType);
  }

  bool check_allocation() {
    const int dimensions = verification_.types.of_class_entry(index()).dimensions();
    if (op_ == Op::new_) return dimensions == 0 || refuse(Fault::NewOfArray);
    if (op_ == Op::anewarray) return dimensions < SlotType::kMaxDimensions || refuse(Fault::TooManyDimensions);
    if (dimensions == 0) return refuse(Fault::MultiArrayType);
    const int given = instruction_.byte(3);
    return (given != 0 && given <= dimensions) || refuse(Fault::MultiArrayDimensions, given);
  }

  Verification& verification_;
  const ClassFile& file_;
  const Instruction& instruction_;
  const Op op_;
};

}  // namespace

bool check_operands(Verification& verification, const Instruction& instruction) {
  return OperandChecks(verification, instruction).run();
}

}  // namespace ijen
