// Building the methods of Class, and getCallerClass. Each folds away where the java.lang.Class, or *mirror*, is a
// constant.
#include "object/known.h"
#include "optimizer/builder/method_builder.h"
#include "runtime/callers.h"

namespace ijen::ir {

// Null unless the mirror is a constant.
Class* MethodBuilder::class_in_mirror(const Node* mirror) {
  const bool is_constant_mirror = mirror->is(Op::Object) && mirror->known.klass->kind == ClassKind::Mirror;
  return is_constant_mirror ? &broker_.mirrored_class(mirror) : nullptr;
}

Node* MethodBuilder::load_class_in_mirror(Node* mirror) {
  if (Class* klass = class_in_mirror(mirror)) return class_constant(*klass);
  // The mirror of getClass() was loaded from its class, which is therefore at hand.
  if (mirror->is(Op::Load) && mirror->addressing == Addressing::Metadata) return (*mirror)[0];
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, known::Class_vm_class.offset, {mirror});
}

// The caller is known if the method that asks has been inlined into it.
bool MethodBuilder::build_caller_class() {
  if (!method_.has_hint(hint::kCallerSensitive)) return false;
  const MethodBuilder* caller = caller_;
  while (caller != nullptr && is_go_between(caller->method_)) caller = caller->caller_;
  if (caller == nullptr) return false;
  return result_is(broker_.mirror(caller->holder_));
}

bool MethodBuilder::build_cast(const Slots& arguments) {
  if (!may_speculate(DeoptReason::Check)) return false;
  return result_is(check_cast(arguments[1], load_class_in_mirror(arguments[0])));
}

bool MethodBuilder::build_is_instance(const Slots& arguments) {
  std::vector<Path> yes;
  std::vector<Path> no;
  test_instance(arguments[1], load_class_in_mirror(arguments[0]), yes, no);
  merge_answers(yes, no);
  return true;
}

bool MethodBuilder::build_is_assignable_from(const Slots& arguments) {
  constexpr double kShareOfSame = 0.3, kShareOfSubtypes = 0.5;
  const Class* constant_super = class_in_mirror(arguments[0]);
  const Class* constant_sub = constant_super != nullptr ? class_in_mirror(arguments[1]) : nullptr;
  if (constant_sub != nullptr) return result_is(graph_.int_constant(constant_sub->is_subtype_of(*constant_super)));
  if (!may_speculate(DeoptReason::Null)) return false;
  if (!guard(Relation::Ne, arguments[1], graph_.null(), DeoptReason::Null)) return true;

  // A test against a known interface looks only among the supertypes, so the class itself has a test of its own.
  Node* sub = load_class_in_mirror(arguments[1]);
  std::vector<Path> answers{split(Relation::Eq, sub, load_class_in_mirror(arguments[0]), kShareOfSame)};
  if (path_) answers.push_back(split(Relation::Subtype, sub, load_class_in_mirror(arguments[0]), kShareOfSubtypes));
  for (Path& assignable : answers) assignable.slots.push_back(graph_.int_constant(1));
  push(graph_.int_constant(0));
  set_aside(answers);
  merge(answers);
  return true;
}

bool MethodBuilder::build_is_array(const Slots& arguments) {
  if (const Class* constant = class_in_mirror(arguments[0]))
    return result_is(graph_.int_constant(constant->is_array()));
  Node* component = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, component));
  return result_is(as_boolean(Relation::Ne, component, graph_.int_constant(0)));
}

bool MethodBuilder::build_is_primitive(const Slots& arguments) {
  if (const Class* constant = class_in_mirror(arguments[0]))
    return result_is(graph_.int_constant(constant->is_primitive()));
  Node* kind = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, kind), BasicType::Byte);
  return result_is(as_boolean(Relation::Eq, kind, graph_.int_constant(static_cast<int>(ClassKind::Primitive))));
}

bool MethodBuilder::build_is_interface(const Slots& arguments) {
  if (const Class* constant = class_in_mirror(arguments[0]))
    return result_is(graph_.int_constant(constant->is_interface()));
  Node* flags = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, flags), BasicType::Char);
  Node* bit = add(Op::And, Type::Int, {flags, graph_.int_constant(acc::kInterface)});
  return result_is(as_boolean(Relation::Ne, bit, graph_.int_constant(0)));
}

// An interface has Object above it in the VM, but not for the program.
bool MethodBuilder::build_superclass(const Slots& arguments) {
  constexpr double kShareOfInterfaces = 0.1, kShareOfRoots = 0.2;
  if (const Class* constant = class_in_mirror(arguments[0])) {
    const bool has_none = constant->is_interface() || constant->super == nullptr;
    return result_is(has_none ? graph_.null() : broker_.mirror(*constant->super));
  }
  std::vector<Path> results;
  build_is_interface(arguments);
  answer_if(Relation::Ne, pop(Type::Int), graph_.int_constant(0), kShareOfInterfaces, graph_.null(), results);
  if (path_) {
    Node* super = load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, super));
    answer_if(Relation::Eq, super, graph_.int_constant(0), kShareOfRoots, graph_.null(), results);
    if (path_) {
      // Unlike an immutable load, it cannot rise above the test.
      Node* mirror = access(Op::Load, Addressing::Metadata, BasicType::Reference, alias::kUnstable,
                            offsetof(Class, mirror), {super});
      mirror->known = {.klass = &broker_.known_class(KnownClass::Class), .exact = true, .non_null = true};
      push(mirror);
    }
  }
  set_aside(results);
  merge(results);
  return true;
}

// A class's shape covers its file, where its modifiers are.
bool MethodBuilder::build_modifiers(const Slots& arguments) {
  if (const Class* constant = class_in_mirror(arguments[0])) return result_is(graph_.int_constant(constant->modifiers));
  return result_is(load_metadata(load_class_in_mirror(arguments[0]), offsetof(Class, modifiers), BasicType::Char));
}

}  // namespace ijen::ir
