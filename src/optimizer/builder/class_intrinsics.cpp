// Building the methods of Class, and getCallerClass.
#include "object/known.h"
#include "optimizer/builder/method_builder.h"
#include "runtime/callers.h"

namespace ijen::ir {

bool MethodBuilder::try_caller_class() {
  if (!method_.has_hint(hint::kCallerSensitive)) return false;
  const MethodBuilder* caller = caller_;
  while (caller != nullptr && is_go_between(caller->method_)) caller = caller->caller_;
  return caller != nullptr && result_is(broker_.mirror(caller->holder_));
}

Class* MethodBuilder::class_in_mirror(const Node* mirror) {
  return mirror->is(Op::Object) && mirror->known.klass->kind == ClassKind::Mirror ? &broker_.mirrored_class(mirror)
                                                                                  : nullptr;
}

Node* MethodBuilder::load_class_in_mirror(Node* mirror) {
  if (Class* klass = class_in_mirror(mirror)) return class_constant(*klass);
  if (mirror->is(Op::Load) && mirror->addressing == Addressing::Metadata) return (*mirror)[0];
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, known::Class_vm_class.offset, {mirror});
}

bool MethodBuilder::try_class_intrinsic(std::string_view name, const Slots& arguments) {
  const Class* constant = class_in_mirror(arguments[0]);
  Node* yes = graph_.int_constant(1);
  Node* no = graph_.int_constant(0);
  if (name == "cast" && may_guess(DeoptReason::Check)) {
    return result_is(check_cast(arguments[1], load_class_in_mirror(arguments[0])));
  }
  if (name == "isInstance") {
    std::vector<Path> instances;
    std::vector<Path> all;
    test_instance(arguments[1], load_class_in_mirror(arguments[0]), instances, all);
    for (Path& path : all) path.slots.push_back(no);
    for (Path& path : instances) all.emplace_back(std::move(path)).slots.push_back(yes);
    merge(all);
    return true;
  }
  if (name == "isAssignableFrom" && constant != nullptr && class_in_mirror(arguments[1]) != nullptr) {
    return result_is(class_in_mirror(arguments[1])->is_subtype_of(*constant) ? yes : no);
  }
  if (name == "isAssignableFrom" && may_guess(DeoptReason::Null)) {
    if (!guard(Relation::Ne, arguments[1], graph_.null(), DeoptReason::Null)) return true;
    Node* sub = load_class_in_mirror(arguments[1]);
    // A test against a known interface looks only among the supertypes.
    std::vector<Path> answers{split(Relation::Eq, sub, load_class_in_mirror(arguments[0]), 0.3)};
    if (path_) answers.push_back(split(Relation::Subtype, sub, load_class_in_mirror(arguments[0]), 0.5));
    for (Path& path : answers) path.slots.push_back(yes);
    push(no);
    set_aside(answers);
    merge(answers);
    return true;
  }
  if (name == "isArray") {
    if (constant != nullptr) return result_is(constant->is_array() ? yes : no);
    return result_is(select(Relation::Ne, load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, component)),
                            no, yes, no));
  }
  if (name == "isPrimitive") {
    if (constant != nullptr) return result_is(constant->is_primitive() ? yes : no);
    Node* kind = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, kind), BasicType::Byte);
    return result_is(select(Relation::Eq, kind, graph_.int_constant(static_cast<int>(ClassKind::Primitive)), yes, no));
  }
  return name == "isInterface" && constant != nullptr && result_is(constant->is_interface() ? yes : no);
}

}  // namespace ijen::ir
