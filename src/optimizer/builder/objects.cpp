// Building fields, arrays, allocation and type tests.
#include "loading/load.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

constexpr double kSeldom = 0.1;

// The collector writes a Reference's fields.
bool is_of_reference(const Field& field) { return field.holder == loaded_class(KnownClass::Reference); }

// Whether it is declared as an Object[], and has not been cast.
bool holds_any_object(const Node& array) {
  const Class* declared = array.is(Op::Cast) || array.is(Op::Phi) ? nullptr : array.known.klass;
  return declared != nullptr && declared->kind == ClassKind::ObjectArray && declared->component->super == nullptr;
}

uint32_t alias_of(const Field& field) { return is_of_reference(field) ? alias::kUnstable : alias::of_field(field); }

MemoryOrder order_of(const Field& field) {
  return field.is(acc::kVolatile) ? MemoryOrder::SequentiallyConsistent : MemoryOrder::Plain;
}

}  // namespace

Node* MethodBuilder::make_access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
                                 std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(op, op == Op::Store ? Type::Void : ir::type_of(type), inputs);
  node->addressing = addressing;
  node->memory_type = type;
  node->alias = alias;
  node->value = offset;
  return node;
}

Node* MethodBuilder::add_access(Node* access, Node* in_bounds) {
  const BasicType type = access->memory_type;
  if (access->is(Op::Store) && type == BasicType::Reference) add_checkpoint();
  if (needs_object_proof(*access))
    access->proofs = {.defined = proof_of_non_null(access->input(0)), .in_bounds = in_bounds};
  if (!access->is(Op::Load) || access->order != MemoryOrder::Plain) return append(access);

  absorb_casts(graph_, *access, adder());
  Node* known = path_.facts.loaded_by(*access);
  if (known == nullptr) return append(access);
  if (type == BasicType::Boolean) return known;  // It was masked when it was stored.
  return narrow(forwarded(graph_, *access, known, adder()), type);
}

Node* MethodBuilder::access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
                            std::initializer_list<Node*> inputs, Node* in_bounds) {
  return add_access(make_access(op, addressing, type, alias, offset, inputs), in_bounds);
}

Node* MethodBuilder::access_field(Op op, const Field& field, std::initializer_list<Node*> inputs) {
  Node* node = make_access(op, Addressing::Field, field.type(), alias_of(field), field.offset, inputs);
  node->order = order_of(field);
  return add_access(node);
}

Node* MethodBuilder::load_metadata(Node* klass, size_t offset, BasicType type) {
  // A mirror moves, but is always the same object.
  return access(Op::Load, Addressing::Metadata, type, alias::kImmutable, static_cast<int64_t>(offset), {klass});
}

Node* MethodBuilder::load_class(Node* object) {
  const KnownType known = type_of(object);
  if (known.exact) return class_constant(*known.klass);
  // Every object has one, whatever it was cast to.
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, Object::kClassOffset,
                {without_casts(object)});
}

Node* MethodBuilder::load_length(Node* array) {
  if (array->is(Op::NewArray)) return (*array)[0];
  if (array->is(Op::Object) && array->known.klass->is_array()) return graph_.int_constant(broker_.length_of(array));
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, Array::kLengthOffset, {array});
}

Node* MethodBuilder::load_field(Node* holder, const Field& field) {
  if (Node* constant = broker_.constant_field(holder, field)) return constant;
  const uint32_t first_new_id = graph_.node_count();
  Node* value = access_field(Op::Load, field, {holder});
  if (value->id >= first_new_id && value->is(Op::Load)) value->holder = field.holder;
  if (field.type() != BasicType::Reference) return value;
  if (is_of_reference(field) && field.offset == known::Reference_referent.offset) value->may_be_weak = true;
  const KnownType declared = declared_type(*field.holder, field.info->descriptor, field.descriptor().text());
  // A value that was stored there has the field's type only on this path.
  if (value->id >= first_new_id) {
    value->known = declared;
  } else {
    learn_type(value, declared);
  }
  return value;
}

// The verifier holds code to a class, but not to an interface.
KnownType MethodBuilder::declared_type(Class& user, PoolIndex descriptor, std::string_view type) {
  size_t dimensions = type.find_first_not_of('[');
  Class* klass = nullptr;
  if (type[dimensions] == 'L') {
    klass =
        broker_.class_in_descriptor(user, descriptor, &type[dimensions] - user.file->utf8(descriptor).text().data());
  } else if (dimensions > 0) {
    klass = &broker_.primitive_array(basic_type_of(type[dimensions--]));
  }
  if (klass == nullptr) return {};
  if (klass->is_interface() || (dimensions == 0 && klass->super == nullptr)) return {.is_opaque = type[0] == 'L'};
  const bool is_exact = klass->is(acc::kFinal);
  for (size_t i = 0; i < dimensions && klass != nullptr; ++i) klass = broker_.array_class(*klass);
  return klass != nullptr ? KnownType{&broker_.keep(*klass), is_exact, false} : KnownType{};
}

void MethodBuilder::parse_field_access(Bytecode op) {
  const bool is_static = op <= Bytecode::putstatic;
  const bool is_put = op == Bytecode::putstatic || op == Bytecode::putfield;
  const Field* field = broker_.resolved_field(holder_, instruction().pool_index());
  if (field == nullptr || field->is_static() != is_static || (is_static && !broker_.is_initialized(*field->holder))) {
    return deoptimize(DeoptReason::Unlinked);
  }
  if (is_put && field->is(acc::kFinal) && (field->holder != &holder_ || !method_.is_constructor() || is_static)) {
    return refuse("it writes a final field outside a constructor");
  }
  broker_.keep(*field->holder);
  Node* value = is_put ? pop(ir::type_of(field->type())) : nullptr;
  Node* holder = is_static ? broker_.mirror(*field->holder) : pop(Type::Ref);
  if (!check_null(holder)) return;
  if (!is_put) return push(load_field(holder, *field));

  if (field->type() == BasicType::Boolean) value = narrow(value, BasicType::Boolean);
  access_field(Op::Store, *field, {holder, value});
}

Node* MethodBuilder::check_element(Node* array, Node* index) {
  if (!check_null(array)) return nullptr;
  return guard(Relation::Below, index, load_length(array), check_reason(DeoptReason::Check));
}

// Of a reference that is not null.
void MethodBuilder::guess_type(Node* object) {
  Class* only = profile_.types_at(state_bci_).only();
  if (only == nullptr || !may_guess(DeoptReason::Type)) return;
  Node* actual = load_class(object);
  Node* guess = class_constant(broker_.adopt(*only));
  if (!path_.facts.decide(Relation::Eq, actual, guess)) guard(Relation::Eq, actual, guess, DeoptReason::Type);
}

Node* MethodBuilder::check_cast(Node* object, Node* klass, Node* has_class) {
  const KnownType known = type_of(object);
  Class* wanted = klass->is(Op::Constant) ? &class_of_constant(klass) : nullptr;
  if (object->is(Op::Constant) || wanted == loaded_class(KnownClass::Object)) return object;
  if (wanted != nullptr && known.klass != nullptr && known.klass->is_subtype_of(*wanted))
    return known_as(object, *wanted);

  // The result travels through the merge as one more slot.
  std::vector<Path> passed;
  const bool is_profiled = instruction().op() == Bytecode::checkcast;
  const SeenTypes seen = is_profiled ? profile_.types_at(state_bci_) : SeenTypes{};
  if (seen.ones != 0 && !seen.saw_null() && may_guess(DeoptReason::Null) && compilation_.prunes) {
    if (!guard(Relation::Ne, object, graph_.null(), DeoptReason::Null)) return object;
  } else {
    Path other = std::exchange(path_, split(Relation::Eq, object, graph_.null(), kSeldom));
    if (path_) path_.slots.push_back(cast(object, wanted, reached()));
    set_aside(passed);
    path_ = std::move(other);
  }
  if (path_ && is_profiled) guess_type(object);
  Node* proof = path_ ? guard(Relation::Subtype, load_class(object), klass, check_reason(DeoptReason::Check)) : nullptr;
  const KnownType learned = type_of(object);
  if (proof != nullptr) {
    if (has_class != nullptr) proof->proofs.typed = has_class;
    // The class that was tested may be a constant that an earlier test has shown.
    proof = both(graph_, proof, path_.facts.proof_of_class(object), adder());
    path_.slots.push_back(cast(object, wanted, proof));
  }
  set_aside(passed);
  merge(passed);
  if (!path_) return object;
  Node* result = path_.slots.back();
  path_.slots.pop_back();
  if (proof == nullptr) return result;
  // A guess may have shown more than was wanted, even where no new Cast was needed to carry the proof.
  learn_type(result, {learned.klass, learned.exact, false}, result == object ? reached() : nullptr);
  return result;
}

Node* MethodBuilder::check_array_store(Node* array, Node* value) {
  if (value->is(Op::Constant)) return value;
  guess_type(array);
  if (!path_) return value;
  const KnownType known = type_of(array);
  if (known.exact && known.klass->is_array()) return check_cast(value, class_constant(*known.klass->component));
  Node* component = load_metadata(load_class(array), offsetof(Class, component));
  return check_cast(value, component, load_length(array));
}

void MethodBuilder::parse_array_access(Bytecode op) {
  constexpr BasicType kTypes[] = {BasicType::Int,       BasicType::Long, BasicType::Float, BasicType::Double,
                                  BasicType::Reference, BasicType::Byte, BasicType::Char,  BasicType::Short};
  if (op == Bytecode::arraylength) {
    Node* array = pop(Type::Ref);
    if (check_null(array)) push(load_length(array));
    return;
  }
  const bool is_store = op >= Bytecode::iastore;
  const BasicType type = kTypes[op - (is_store ? Bytecode::iastore : Bytecode::iaload)];
  const uint32_t alias = alias::of_elements(type);
  Node* value = is_store ? pop(ir::type_of(type)) : nullptr;
  Node* index = pop(Type::Int);
  Node* array = pop(Type::Ref);
  Node* in_bounds = check_element(array, index);
  if (in_bounds == nullptr) return;

  if (!is_store) {
    if (Node* constant = index->is(Op::Constant) ? broker_.constant_element(array, index->value, type) : nullptr)
      return push(constant);
    const uint32_t first_new_id = graph_.node_count();
    Node* element =
        access(Op::Load, Addressing::Element, type, alias, Array::data_offset(type), {array, index}, in_bounds);
    if (element->id >= first_new_id && element->is(Op::Load) && holds_any_object(*array))
      element->known.is_opaque = true;
    // As a fact of this path, since the array's own type may be one.
    const Class* array_class = type_of(array).klass;
    if (array_class != nullptr && array_class->kind == ClassKind::ObjectArray &&
        array_class->component->super != nullptr) {
      learn_type(element, {array_class->component, false, false}, path_.facts.proof_of_class(array));
    }
    return push(element);
  }
  if (type == BasicType::Reference) value = check_array_store(array, value);
  if (!path_) return;
  if (type == BasicType::Byte) {
    // bastore serves boolean arrays too, which hold only the lowest bit.
    Node* bit = narrow(value, BasicType::Boolean);
    if (bit != value) guess_type(array);
    if (bit != value && path_)
      value = select(Relation::Eq, load_class(array), class_constant(broker_.primitive_array(BasicType::Boolean)), bit,
                     value);
  }
  access(Op::Store, Addressing::Element, type, alias, Array::data_offset(type), {array, index, value});
}

Class* MethodBuilder::resolved_class() {
  Class* klass = broker_.resolved_class(holder_, instruction().pool_index());
  if (klass == nullptr) deoptimize(DeoptReason::Unlinked);
  return klass;
}

Node* MethodBuilder::allocate(Class& klass) {
  Node* object = append(graph_.make(Op::New, Type::Ref));
  object->known = {&broker_.keep(klass), true, true};
  object->state = state_before();
  if (path_) compilation_.most_allocations = std::max(compilation_.most_allocations, path_.block->frequency);
  return object;
}

void MethodBuilder::add_checkpoint() {
  if (path_ && path_.block->frequency < compilation_.most_allocations)
    append(graph_.make(Op::Checkpoint, Type::Void))->state = state_before();
}

Node* MethodBuilder::allocate_array(Class& klass, Node* length) {
  Node* array = append(graph_.make(Op::NewArray, Type::Ref, {length}));
  array->known = {&broker_.keep(klass), true, true};
  array->state = state_before();
  return array;
}

void MethodBuilder::parse_allocation(Bytecode op) {
  if (op == Bytecode::newarray) {
    return push(allocate_array(broker_.primitive_array(static_cast<BasicType>(instruction().byte(1))), pop(Type::Int)));
  }
  Class* klass = resolved_class();
  if (klass == nullptr) return;
  if (op == Bytecode::new_) {
    if (!broker_.is_initialized(*klass) || klass->is(acc::kAbstract) || klass->kind == ClassKind::Mirror)
      return deoptimize(DeoptReason::Unlinked);
    return push(allocate(*klass));
  }
  if (op == Bytecode::anewarray) {
    Class* array_class = broker_.array_class(*klass);
    return array_class != nullptr ? push(allocate_array(*array_class, pop(Type::Int)))
                                  : deoptimize(DeoptReason::Unlinked);
  }
  // The VM makes all the dimensions, and takes their lengths as further inputs.
  Slots lengths(instruction().byte(3));
  for (size_t i = lengths.size(); i-- > 0;) lengths[i] = pop(Type::Int);
  constexpr size_t kMostDimensions = 4;
  if (lengths.empty() || lengths.size() > kMostDimensions) return refuse("it makes an array of many dimensions");
  Node* array = allocate_array(*klass, lengths[0]);
  array->inputs = graph_.copy<Node*>(lengths);
  push(array);
}

void MethodBuilder::test_instance(Node* object, Node* klass, std::vector<Path>& yes, std::vector<Path>& no) {
  const bool is_profiled = instruction().op() == Bytecode:: instanceof ;
  const SeenTypes seen = is_profiled ? profile_.types_at(bci_) : SeenTypes{};
  const bool guesses = seen.ones != 0 && compilation_.prunes;
  if (guesses && !seen.saw_null() && may_guess(DeoptReason::Null) && !object->is(Op::Constant)) {
    guard(Relation::Ne, object, graph_.null(), DeoptReason::Null);
  } else {
    no.push_back(split(Relation::Eq, object, graph_.null(), kSeldom));
  }
  if (path_ && guesses && !path_.facts.decide(Relation::Subtype, load_class(object), klass)) guess_type(object);
  if (!path_) return;
  double probability = 0.5;
  if (is_profiled && take_following_branch()) {
    const auto [taken, not_taken] = branch_counts();
    probability = ((instruction().op() == Bytecode::ifne ? taken : not_taken) + 0.01) / (taken + not_taken + 0.02);
    bci_ = state_bci_;
  }
  yes.push_back(split(Relation::Subtype, load_class(object), klass, probability));
  set_aside(no);
}

void MethodBuilder::parse_instanceof() {
  Node* object = pop(Type::Ref);
  std::vector<Path> answers[2];  // No, and yes.
  if (Class* klass = broker_.resolved_class(holder_, instruction().pool_index())) {
    test_instance(object, class_constant(*klass), answers[1], answers[0]);
  } else if (guard(Relation::Eq, object, graph_.null(), DeoptReason::Unlinked)) {
    set_aside(answers[0]);
  }

  const Bci next = instruction().next();
  const bool branches = next < flow_.blocks()[block_number_].end &&
                        (Bytecode{code_[next]} == Bytecode::ifeq || Bytecode{code_[next]} == Bytecode::ifne);
  if (!branches) {
    std::vector<Path> all;
    for (int answer = 0; answer < 2; ++answer) {
      for (Path& path : answers[answer]) all.emplace_back(std::move(path)).slots.push_back(graph_.int_constant(answer));
    }
    return merge(all);
  }
  const int answer_taken = take_following_branch() == Bytecode::ifne ? 1 : 0;
  const auto [taken, not_taken] = branch_counts();
  merge(answers[answer_taken]);
  std::erase_if(answers[1 - answer_taken], [](const Path& path) { return !path; });
  const bool is_open = path_ && !answers[1 - answer_taken].empty();
  if (is_open && taken == 0) deoptimize(DeoptReason::Unreached);
  jump(std::exchange(path_, {}), instruction().branch_target());
  merge(answers[1 - answer_taken]);
  if (is_open && not_taken == 0) deoptimize(DeoptReason::Unreached);
}

}  // namespace ijen::ir
