// Building System.arraycopy and the clone of an array.
#include "optimizer/builder/method_builder.h"

#include "thread/pieces.h"

namespace ijen::ir {

// A Copy cannot pause for a safepoint, so it is only for a short count that is not negative. The VM does any other.
void MethodBuilder::call_if_long(Method& target, const Slots& arguments, Node* count, std::vector<Path>& results) {
  constexpr double kShareOfShort = 0.99;
  Node* most = graph_.int_constant(kPieceLength);
  if (may_guess(DeoptReason::LongLoop)) {
    guard(Relation::NotAbove, count, most, DeoptReason::LongLoop);
    return;
  }
  Path short_copy = split(Relation::NotAbove, count, most, kShareOfShort);
  emit_call(target, Dispatch::Direct, arguments);
  set_aside(results);
  path_ = std::move(short_copy);
}

// Where the type of either array is known, the guards leave only the copying.
bool MethodBuilder::try_array_copy(Method& target, const Slots& arguments) {
  Node* from = without_casts(arguments[0]);
  Node* to = without_casts(arguments[2]);
  Node* count = arguments[4];
  Class* klass = type_of(to).klass;
  if (klass == nullptr || !klass->is_array()) {
    klass = type_of(from).klass;
    if (klass == nullptr || klass->kind != ClassKind::PrimitiveArray) return false;
  }
  if (!may_guess(DeoptReason::Intrinsic)) return false;
  auto guess = [&](Test test, Node* a, Node* b) { guard(test, a, b, DeoptReason::Intrinsic); };
  const BasicType type = klass->element_type;
  for (Node* array : {from, to}) {
    guess(Relation::Ne, array, graph_.null());
    if (path_ && type != BasicType::Reference) guess(Relation::Eq, load_class(array), class_constant(*klass));
  }
  if (path_ && type == BasicType::Reference && from != to) guess(Relation::Subtype, load_class(from), load_class(to));
  if (!path_) return true;
  std::vector<Path> results;
  call_if_long(target, arguments, count, results);
  guess(Relation::Ge, add(Op::Or, Type::Int, {arguments[1], arguments[3]}), graph_.int_constant(0));
  for (const int side : {0, 2}) {
    Node* length = load_length(trusted_as(arguments[side], klass));
    guess(Relation::Le, count, add(Op::Sub, Type::Int, {length, arguments[side + 1]}));
  }
  copy_elements(type, arguments);
  set_aside(results);
  merge(results);
  return true;
}

void MethodBuilder::copy_elements(BasicType type, std::span<Node* const> operands) {
  Node* copy = graph_.make(Op::Copy, Type::Void, operands);
  copy->memory_type = type;
  copy->alias = alias::of_elements(type);
  append(copy);
}

bool MethodBuilder::try_array_clone(Method& target, Node* array) {
  const KnownType known = type_of(array);
  if (!known.exact || !known.klass->is_array()) return false;
  Node* length = load_length(known_as(array, *known.klass));
  std::vector<Path> results;
  call_if_long(target, {array}, length, results);
  Node* clone = allocate_array(*known.klass, length);
  copy_elements(known.klass->element_type,
                std::array{array, graph_.int_constant(0), clone, graph_.int_constant(0), length});
  result_is(clone);
  set_aside(results);
  merge(results);
  if (path_) learn_type(path_.slots.back(), clone->known, reached());
  return true;
}

}  // namespace ijen::ir
