// The rules for fields, calls and constructors.
#include "verify/instruction_rules.h"

#include "library/table.h"

namespace ijen {

bool InstructionRules::access_field(Op op, PoolIndex index) {
  const SlotType value = types_.signature_of(index).result;
  if (op == Op::getstatic) return push(value);
  if (op == Op::putstatic) return pop(value, Fault::FieldValue);
  const MemberRef field = file_.member(index);
  SlotType object = peek();
  if (op == Op::getfield) {
    return pop(types_.of_class_entry(field.holder), Fault::GetFieldHolder) && push(value) &&
           check_protected(index, object, Fault::ProtectedMember);
  }
  return pop(value, Fault::FieldValue) && pop_written_object(field, object) &&
         check_protected(index, object, Fault::ProtectedMember);
}

bool InstructionRules::pop_written_object(const MemberRef& field, SlotType& object) {
  const SlotType holder = types_.of_class_entry(field.holder);
  object = peek();
  // A constructor may set the fields that its class declares before it calls another constructor.
  if (object == SlotType::UninitializedThis && holder == types_.this_class() &&
      file_.find_field(field.name, field.descriptor) >= 0) {
    object = holder;
    frame_.drop(1);
    return true;
  }
  if (!verification_.infers() && frame_.depth() != 0 && !object.is_initialized_reference()) {
    return refuse_type(Fault::PutFieldHolder, object, types_.describe(holder));
  }
  return pop(holder, Fault::PutFieldHolder);
}

bool InstructionRules::call(Op op, PoolIndex index) {
  const Signature signature = types_.signature_of(index);
  for (size_t i = signature.parameters.size(); i-- > 0;) {
    if (!pop(signature.parameters[i], Fault::Argument)) return false;
  }
  if (op != Op::invokestatic && op != Op::invokedynamic && !pop_receiver(op, index)) return false;
  return signature.result == SlotType::Top || push(signature.result);
}

bool InstructionRules::pop_receiver(Op op, PoolIndex index) {
  const MemberRef method = file_.member(index);
  const SlotType holder = types_.of_class_entry(method.holder);
  const SlotType receiver = peek();
  if (op == Op::invokespecial) {
    if (method.name == "<init>") return construct(index, holder);
    const bool suits_holder = !verification_.infers() || verification_.subtyping.is_assignable(receiver, holder);
    return pop(suits_holder ? types_.this_class() : holder, suits_holder ? Fault::SpecialReceiver : Fault::Receiver);
  }
  if (!pop(holder, Fault::Receiver)) return false;
  if (op == Op::invokeinterface) return true;
  // An array's clone() is public, and old compilers name it as Object's.
  if (receiver.is_array() && holder == known_type::kObject && method.name == known::name_of(KnownMethod::Object_clone))
    return true;
  return check_protected(index, receiver, Fault::ProtectedMember);
}

bool InstructionRules::construct(PoolIndex index, SlotType holder) {
  const SlotType object = peek();
  if (verification_.infers() && frame_.depth() != 0 && !object.is_any_reference()) {
    return refuse_type(Fault::NotUninitialized, object, "an uninitialized object");
  }
  if (!pop_any_reference()) return false;
  SlotType initialized = types_.this_class();
  if (object == SlotType::UninitializedThis) {
    if (holder != initialized && holder != types_.super_class()) {
      return refuse_type(Fault::ConstructorOfThis, holder, "a constructor of this class or of its superclass");
    }
    frame_.set_this_uninitialized(false);
  } else if (object.kind() == SlotType::Uninitialized) {
    // A stack map can name a new instruction that comes later, and whose operand has not been checked yet.
    const PoolIndex created = code_.at(object.bci()).pool_index();
    if (file_.tag(created) != Tag::Class) return report_.refuse(Fault::PoolTag, {static_cast<int>(created)});
    initialized = types_.of_class_entry(created);
    if (holder != initialized) {
      return refuse_type(Fault::ConstructorOfNew, holder, "a constructor of " + types_.describe(initialized));
    }
    if (!check_protected(index, initialized, Fault::ProtectedConstructor)) return false;
  } else {
    return refuse_type(Fault::NotUninitialized, object, "an uninitialized object");
  }
  frame_.replace_if([&](SlotType type) { return type == object; }, initialized);
  return report_.spend(frame_.local_count() + frame_.depth());
}

// JVMS 4.10.1.8: a protected member from another package is reached only through this class or a subclass.
bool InstructionRules::check_protected(PoolIndex index, SlotType object, Fault fault) {
  const SlotType this_class = types_.this_class();
  if (object == this_class) return true;
  Access& access = access_[static_cast<size_t>(index)];
  if (access == Access::Unknown) {
    if (report_.failure()) return false;
    const MemberRef member = file_.member(index);
    const bool is_protected = verification_.oracle.is_protected_elsewhere(
        file_.class_name(member.holder), member.name, member.descriptor, file_.tag(index) != Tag::FieldRef);
    access = is_protected ? Access::Protected : Access::Free;
  }
  if (access == Access::Free) return true;
  // Anything passes for an interface, but type checking does not let that open Object's protected methods.
  const bool is_plain_object = !verification_.infers() && object == known_type::kObject;
  return (!is_plain_object && verification_.subtyping.is_assignable(object, this_class)) ||
         refuse_type(fault, object, types_.describe(this_class) + " or a subclass");
}

}  // namespace ijen
