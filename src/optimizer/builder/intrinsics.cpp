// The NODES column of intrinsics/table.def: methods of the JDK that become a few nodes in place of a call.
//
// This file has the way to all of them, and those of objects, references and threads. A receiver is not null.
#include "intrinsics/intrinsics.h"
#include "object/identity_hash.h"
#include "object/known.h"
#include "object/observer.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

bool MethodBuilder::try_intrinsic(Method& target, const Slots& arguments) {
  // A call through a method handle may drop the result.
  if (ir::type_of(target.info->result) != result_type()) return false;
  if (target.holder == loaded_class(KnownClass::VectorSupport)) return build_vector_operation(target, arguments);
  switch (intrinsic_of(target)) {
#define INTRINSIC(method, names, nodes, entry) \
  case KnownMethod::method:                    \
    return nodes;
#define NODES(...) __VA_ARGS__
#define NONE false
#include "intrinsics/table.def"
    default: return false;
  }
}

// Ends an intrinsic. There is nothing to push if the method is void, or if a guard has always failed.
bool MethodBuilder::result_is(Node* value) {
  if (value != nullptr && path_) push(value);
  return true;
}

// Ends the path on which the test holds, with that result.
void MethodBuilder::answer_if(Test test, Node* a, Node* b, double probability, Node* result,
                              std::vector<Path>& results) {
  results.push_back(split(test, a, b, probability));
  results.back().slots.push_back(result);
}

// Object.<init> does nothing, unless the object must be registered for finalization.
bool MethodBuilder::build_object_constructor(const Slots& arguments) {
  const KnownType known = type_of(arguments[0]);
  if (known.exact) return !known.klass->has(trait::kFinalizable);
  if (!may_speculate(DeoptReason::Intrinsic)) return false;
  Node* traits = load_metadata(load_class(arguments[0]), offsetof(Class, traits), BasicType::Char);
  Node* is_finalizable = add(Op::And, Type::Int, {traits, graph_.int_constant(trait::kFinalizable)});
  guard(Relation::Eq, is_finalizable, graph_.int_constant(0), DeoptReason::Intrinsic);
  return true;
}

bool MethodBuilder::build_get_class(const Slots& arguments) {
  Node* klass = load_class(arguments[0]);
  if (klass->is(Op::Constant)) return result_is(broker_.mirror(class_of_constant(klass)));
  Node* mirror = load_metadata(klass, offsetof(Class, mirror), BasicType::Reference);
  mirror->known = {.klass = &broker_.known_class(KnownClass::Class), .exact = true, .non_null = true};
  return result_is(mirror);
}

// Null has the hash 0, and an object's is computed from its header. Only the first time must the VM choose one.
bool MethodBuilder::build_identity_hash(Method& target, const Slots& arguments) {
  constexpr double kShareOfNull = 0.01, kShareWithHash = 0.98;
  Node* object = arguments[0];
  std::vector<Path> results{split(Relation::Eq, object, graph_.null(), kShareOfNull)};
  results.back().slots.push_back(graph_.int_constant(0));
  if (path_) {
    Node* word = access(Op::Load, Addressing::Field, BasicType::Int, alias::kUnstable, Object::kStatusOffset, {object});
    Node* stored = add(Op::Ushr, Type::Int, {word, graph_.int_constant(status::kHashShift)});
    Node* spread = add(Op::Mul, Type::Int, {stored, graph_.int_constant(kHashSpreader)});
    Node* hash = add(Op::And, Type::Int, {spread, graph_.int_constant(kHashMask)});
    results.push_back(split(Relation::Ne, hash, graph_.int_constant(0), kShareWithHash));
    results.back().slots.push_back(hash);
    emit_call(target, Dispatch::Direct, arguments);
  }
  set_aside(results);
  merge(results);
  return true;
}

// Under SATB its entry is a leaf, so its bytecode never runs, is never linked, and could not be inlined.
bool MethodBuilder::build_reference_get(const Slots& arguments) {
  if (!barrier::uses_satb) return false;
  return result_is(load_field(arguments[0], *known::Reference_referent.declaration()));
}

// The referent is only compared, so a marking need not hear of it.
bool MethodBuilder::build_refers_to(const Slots& arguments) {
  Node* referent = access(Op::Load, Addressing::Field, BasicType::Reference, alias::kUnstable,
                          known::Reference_referent.offset, {arguments[0]});
  referent->peeks_at_weak = true;
  return result_is(as_boolean(Relation::Eq, referent, arguments[1]));
}

bool MethodBuilder::build_reachability_fence(const Slots& arguments) {
  append(graph_.make(Op::KeepAlive, Type::Void, {arguments[0]}));
  return true;
}

// Method handles ask this to choose a path that only pays once it is folded.
bool MethodBuilder::build_is_compile_constant(const Slots& arguments) {
  const bool is_constant = arguments[0]->effect() == Effect::Floats;
  return result_is(graph_.int_constant(is_constant ? 1 : 0));
}

Node* MethodBuilder::load_from_thread(size_t offset, uint32_t alias) {
  return access(Op::Load, Addressing::Thread, BasicType::Reference, alias, static_cast<int64_t>(offset), {});
}

// A virtual thread's frames see the same answer on every carrier. Only the JDK's code that mounts one sees it change.
bool MethodBuilder::build_current_thread(Method& target) {
  const uint32_t alias = may_change_current_thread() ? alias::kUnstable : alias::kImmutable;
  Node* thread = load_from_thread(offsetof(Thread, java.current), alias);
  thread->known = {.klass = target.holder, .exact = false, .non_null = true};
  return result_is(thread);
}

bool MethodBuilder::build_current_carrier(Method& target) {
  Node* thread = load_from_thread(offsetof(Thread, java.object), alias::kUnstable);
  thread->known = {.klass = target.holder, .exact = false, .non_null = true};
  return result_is(thread);
}

bool MethodBuilder::build_scoped_value_cache() {
  Node* cache = load_from_thread(offsetof(Thread, java.scoped_value_cache), alias::kUnstable);
  cache->known = {
      .klass = broker_.array_class(broker_.known_class(KnownClass::Object)), .exact = false, .non_null = false};
  return result_is(cache);
}

// An agent may come at any time.
bool MethodBuilder::build_notice_to_agents() {
  if (code_is_debuggable || !may_speculate(DeoptReason::Intrinsic)) return false;
  Node* is_reported = access(Op::Load, Addressing::Thread, BasicType::Boolean, alias::kUnstable,
                             offsetof(Thread, java.debug.reports_switches), {});
  guard(Relation::Eq, is_reported, graph_.int_constant(0), DeoptReason::Intrinsic);
  return true;
}

// At the end of an unmount the carrier often has work to do, so that stays a call.
bool MethodBuilder::build_notice_of_unmount(const Slots& arguments) {
  return arguments[1]->is_constant(1) && build_notice_to_agents();
}

}  // namespace ijen::ir
