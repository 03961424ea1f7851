// Building invokedynamic and the calls of method handles.
//
// The JDK links each such site to an adapter method, which takes one more argument, the *appendix*. Adapters end in a
// *primitive* (HandlePrimitive), which calls whatever a method handle or a MemberName stands for. If that object is a
// constant, the target is known, and the primitive vanishes.
#include "classfile/descriptor.h"
#include "library/jvms.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

void MethodBuilder::call_linked(Bytecode op, Slots& arguments) {
  const bool is_dynamic = op == Bytecode::invokedynamic;
  const PoolIndex index = instruction().pool_index();
  const uint32_t slot = is_dynamic ? file_.call_site_slot(*method_.info, bci_) : file_.use(index).number;
  Method* target = broker_.linked_target(holder_, slot);
  if (target == nullptr || op == Bytecode::invokespecial) return deoptimize(DeoptReason::Unlinked);
  if (!is_dynamic && broker_.resolved_method(holder_, index)->is_static() != (op == Bytecode::invokestatic))
    return deoptimize(DeoptReason::Unlinked);
  if (op == Bytecode::invokevirtual && !check_null(arguments[0])) return;

  arguments.push_back(broker_.appendix(holder_, slot));
  arguments.resize(target->info->argument_slots);  // Not every target takes the appendix.
  if (target->primitive != HandlePrimitive::None) return call_primitive(*target, arguments);
  call_direct(*target, arguments);
  // The adapter gives the result its type, with tests that the verifier never sees.
  if (path_ && result_type() == Type::Ref) path_.slots.back() = trusted_as(path_.slots.back(), nullptr);
}

// invokeBasic takes its method handle first and passes it on. The others take a MemberName last, and drop it. Gives
// null if the target is not known.
Method* MethodBuilder::target_of_primitive(const Method& primitive, const Slots& arguments) {
  const bool is_basic = primitive.primitive == HandlePrimitive::InvokeBasic;
  const Node* key = is_basic ? arguments.front() : arguments.back();
  if (!key->is(Op::Object)) return nullptr;
  Method* target = is_basic ? broker_.handle_target(key) : broker_.member_target(key);
  if (target == nullptr) return nullptr;
  // A handle's form may be replaced and die, so it is the class of its method that is kept.
  broker_.keep(*target->holder);
  const size_t passed_slots = is_basic ? arguments.size() : arguments.size() - 1;
  return target->info->argument_slots == passed_slots ? target : nullptr;
}

void MethodBuilder::call_primitive(Method& primitive, Slots& arguments) {
  Method* target = target_of_primitive(primitive, arguments);
  if (target == nullptr) return emit_call(primitive, Dispatch::Direct, arguments);
  arguments.resize(target->info->argument_slots);
  if (target->primitive != HandlePrimitive::None) {
    if (check_null_in_callee(arguments[0])) call_primitive(*target, arguments);
    return;
  }
  trust_arguments(*target, arguments);
  const HandlePrimitive kind = primitive.primitive;
  if (kind == HandlePrimitive::InvokeBasic || kind == HandlePrimitive::LinkToStatic)
    return call_direct(*target, arguments);
  if (!check_null_in_callee(arguments[0])) return;
  if (kind == HandlePrimitive::LinkToSpecial) return call_direct(*target, arguments);
  call_overridable(*target, nullptr, arguments, std::nullopt);
}

// A primitive takes objects of any type, and its caller has checked them in ways of its own.
void MethodBuilder::trust_arguments(Method& target, Slots& arguments) {
  size_t slot = 0;
  if (!target.is_static()) {
    arguments[slot] = trusted_as(arguments[slot], target.holder);
    ++slot;
  }
  for (const std::string_view parameter : Parameters(target.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    Node*& argument = arguments[slot];
    slot += slot_count(type);
    if (type != BasicType::Reference || parameter == jvms::kObjectDescriptor || argument->known.exact) continue;
    argument = trusted_as(argument, declared_type(*target.holder, target.info->descriptor, parameter).klass);
  }
}

}  // namespace ijen::ir
