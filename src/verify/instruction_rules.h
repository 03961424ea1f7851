// What each instruction needs of a frame, and what it makes of it (JVMS 4.10.1.9). Both verifiers run these rules;
// where the frame goes next is their own business.
#pragma once

#include <vector>

#include "verify/method_code.h"
#include "verify/type_frame.h"
#include "verify/verification.h"

namespace ijen {

class InstructionRules {
 public:
  InstructionRules(Verification& verification, const MethodCode& code, TypeFrame& frame);

  // Sets the frame to that at the entry of the method.
  void enter_method();
  // The instruction has passed check_operands().
  bool apply(const Instruction& instruction);

 private:
  enum class Access : uint8_t { Unknown, Free, Protected };

  // instruction_rules.cpp
  bool apply_primitive_effect(Op op);
  bool push_constant(PoolIndex index);
  bool check_local(size_t index, SlotType::Kind kind);
  bool load(size_t index, SlotType::Kind kind);
  bool store(size_t index, SlotType::Kind kind);
  bool load_element(int family);
  bool store_element(int family);
  bool pop_array(int family, SlotType& array);
  bool check_whole_values(size_t below_top, size_t slots);
  bool duplicate(size_t slots, size_t under);
  bool allocate_array(int lengths, SlotType array);
  bool return_value(SlotType::Kind kind);
  bool return_void();
  bool pop_checked(SlotType expected, Fault mismatch);
  bool pop_any_reference();
  bool pop_compared_reference();
  bool pop_instance(SlotType expected, Fault mismatch);
  [[gnu::cold]] bool refuse_type(Fault fault, SlotType found, std::string_view expected, int number = 0);

  // member_rules.cpp
  bool access_field(Op op, PoolIndex index);
  bool pop_written_object(const MemberRef& field, SlotType& object);
  bool call(Op op, PoolIndex index);
  bool pop_receiver(Op op, PoolIndex index);
  bool construct(PoolIndex index, SlotType holder);
  bool check_protected(PoolIndex index, SlotType object, Fault fault);

  bool push(SlotType type) {
    if (frame_.depth() + (type.is_wide() ? 2 : 1) > max_stack_) return report_.refuse(Fault::StackOverflow);
    frame_.push(type);
    if (type.is_wide()) frame_.push(type.wide_end());
    return true;
  }
  // `mismatch` is the fault if the value is a reference of the wrong class.
  bool pop(SlotType expected, Fault mismatch = Fault::NotReference) {
    if (frame_.depth() == 0 || frame_.peek() != expected || expected.is_wide()) return pop_checked(expected, mismatch);
    frame_.drop(1);
    return true;
  }
  // Top if the stack is empty, which the pop that follows reports.
  SlotType peek() const { return frame_.depth() == 0 ? SlotType() : frame_.peek(); }

  Verification& verification_;
  const ClassFile& file_;
  Report& report_;
  TypeTable& types_;
  const MethodCode& code_;
  TypeFrame& frame_;
  size_t max_stack_ = 0;
  size_t max_locals_ = 0;
  SlotType result_;
  bool is_constructor_ = false;
  std::vector<Access> access_;  // By pool index of a member.
};

}  // namespace ijen
