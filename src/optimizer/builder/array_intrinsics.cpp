// Building System.arraycopy, Object.clone and Array.newInstance.
#include "optimizer/builder/method_builder.h"

#include "thread/pieces.h"

namespace ijen::ir {

// A Copy cannot pause for a safepoint, so it is only for a short count that is not negative. The VM does any other.
void MethodBuilder::call_if_long(Method& target, const Slots& arguments, Node* count, std::vector<Path>& results) {
  constexpr double kShareOfShort = 0.99;
  Node* most = graph_.int_constant(kPieceLength);
  if (may_speculate(DeoptReason::LongLoop)) {
    guard(Relation::NotAbove, count, most, DeoptReason::LongLoop);
    return;
  }
  Path short_copy = split(Relation::NotAbove, count, most, kShareOfShort);
  emit_call(target, Dispatch::Direct, arguments);
  set_aside(results);
  path_ = std::move(short_copy);
}

// The class that both arrays must have, or for arrays of references be like. Null if nothing tells.
Class* MethodBuilder::array_class_of_copy(Node* from, Node* to) {
  Class* target = type_of(to).klass;
  if (target != nullptr && target->is_array()) return target;
  Class* source = type_of(from).klass;
  return source != nullptr && source->kind == ClassKind::PrimitiveArray ? source : nullptr;
}

// That neither array is null, and that no element needs a check of its type.
void MethodBuilder::speculate_on_copyable(Node* from, Node* to, Class& klass) {
  const bool holds_references = klass.element_type == BasicType::Reference;
  for (Node* array : {from, to}) {
    guard(Relation::Ne, array, graph_.null(), DeoptReason::Intrinsic);
    if (path_ && !holds_references)
      guard(Relation::Eq, load_class(array), class_constant(klass), DeoptReason::Intrinsic);
  }
  if (path_ && holds_references && from != to)
    guard(Relation::Subtype, load_class(from), load_class(to), DeoptReason::Intrinsic);
}

// Where the type of either array is known, guards rule out all that could throw, and leave only the copying.
bool MethodBuilder::build_array_copy(Method& target, const Slots& arguments) {
  Node* from = arguments[0];
  Node* from_index = arguments[1];
  Node* to = arguments[2];
  Node* to_index = arguments[3];
  Node* count = arguments[4];
  Class* klass = array_class_of_copy(without_casts(from), without_casts(to));
  if (klass == nullptr || !may_speculate(DeoptReason::Intrinsic)) return false;
  speculate_on_copyable(without_casts(from), without_casts(to), *klass);
  if (!path_) return true;

  std::vector<Path> results;
  call_if_long(target, arguments, count, results);
  // Neither index is negative if the two together have no sign bit.
  guard(Relation::Ge, add(Op::Or, Type::Int, {from_index, to_index}), graph_.int_constant(0), DeoptReason::Intrinsic);
  auto speculate_on_room = [&](Node* array, Node* index) {
    Node* length = load_length(trusted_as(array, klass));
    guard(Relation::Le, count, add(Op::Sub, Type::Int, {length, index}), DeoptReason::Intrinsic);
  };
  speculate_on_room(from, from_index);
  speculate_on_room(to, to_index);
  copy_elements(klass->element_type, arguments);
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

// Where the receiver is known to be of one class.
bool MethodBuilder::build_clone(Method& target, const Slots& arguments) {
  const KnownType known = type_of(arguments[0]);
  if (!known.exact) return false;
  return known.klass->is_array() ? build_array_clone(target, arguments)
                                 : build_instance_clone(arguments[0], *known.klass);
}

// Field by field, so that escape analysis sees through it.
bool MethodBuilder::build_instance_clone(Node* original, Class& klass) {
  constexpr size_t kMostFields = 12;
  if (!klass.has(trait::kCloneable) || klass.has(trait::kFinalizable)) return false;
  std::vector<const Field*> fields;
  for (const Class* holder = &klass; holder->super != nullptr; holder = holder->super) {
    // A class that the VM knows may have fields that no class file shows.
    if (holder->known_id != KnownClass::None) return false;
    for (const Field& field : holder->fields()) {
      if (!field.is_static()) fields.push_back(&field);
    }
  }
  if (fields.size() > kMostFields ||
      std::ranges::any_of(fields, [](const Field* field) { return field->is(acc::kVolatile); }))
    return false;
  original = known_as(original, klass);
  Node* copy = allocate(klass);
  for (const Field* field : fields) access_field(Op::Store, *field, {copy, load_field(original, *field)});
  append(graph_.make(Op::Publish, Type::Void, {copy}));
  return result_is(copy);
}

bool MethodBuilder::build_array_clone(Method& target, const Slots& arguments) {
  Node* array = arguments[0];
  const KnownType known = type_of(array);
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

// Where the elements' class is a constant.
bool MethodBuilder::build_new_array(const Slots& arguments) {
  Class* element = class_in_mirror(arguments[0]);
  Class* array_class = element != nullptr ? broker_.array_class(*element) : nullptr;
  if (array_class == nullptr || !may_speculate(DeoptReason::Intrinsic)) return false;
  Node* length = arguments[1];
  guard(Relation::Ge, length, graph_.int_constant(0), DeoptReason::Intrinsic);
  return result_is(allocate_array(*array_class, length));
}

}  // namespace ijen::ir
