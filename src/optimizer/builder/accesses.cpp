// Building loads and stores of fields and of arrays' elements, with the checks that Java demands before them.
#include "loading/load.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

bool is_of_reference(const Field& field) { return field.holder == loaded_class(KnownClass::Reference); }

// The collector writes a Reference's fields.
uint32_t alias_of(const Field& field) { return is_of_reference(field) ? alias::kUnstable : alias::of_field(field); }

MemoryOrder order_of(const Field& field) {
  return field.is(acc::kVolatile) ? MemoryOrder::SequentiallyConsistent : MemoryOrder::Plain;
}

// Whether it is declared as an Object[], and has not been cast.
bool holds_any_object(const Node& array) {
  if (array.is(Op::Cast) || array.is(Op::Phi)) return false;
  const Class* declared = array.known.klass;
  return declared != nullptr && declared->kind == ClassKind::ObjectArray && declared->component->super == nullptr;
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
  if (access->is(Op::Store) && access->memory_type == BasicType::Reference) add_checkpoint();
  if (needs_object_proof(*access))
    access->proofs = {.defined = proof_of_non_null(access->input(0)), .in_bounds = in_bounds};
  if (!access->is(Op::Load) || access->order != MemoryOrder::Plain) return append(access);

  absorb_casts(graph_, *access, adder());
  Node* known = path_.facts.loaded_by(*access);
  if (known != nullptr && known->id < first_node_id_) note_saving(kCostOfLoad);
  return known != nullptr ? forwarded(graph_, *access, known, adder()) : append(access);
}

Node* MethodBuilder::access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
                            std::initializer_list<Node*> inputs, Node* in_bounds) {
  return add_access(make_access(op, addressing, type, alias, offset, inputs), in_bounds);
}

Node* MethodBuilder::access_field(Op op, const Field& field, std::initializer_list<Node*> inputs) {
  Node* node = make_access(op, Addressing::Field, field.type(), alias_of(field), field.offset, inputs);
  node->order = order_of(field);
  if (op == Op::Load) node->holder = field.holder;
  return add_access(node);
}

Node* MethodBuilder::access_element(Op op, BasicType type, std::initializer_list<Node*> inputs, Node* in_bounds) {
  return access(op, Addressing::Element, type, alias::of_elements(type), Array::data_offset(type), inputs, in_bounds);
}

// Even a class's mirror counts as immutable: it moves, but is always the same object.
Node* MethodBuilder::load_metadata(Node* klass, size_t offset, BasicType type) {
  return access(Op::Load, Addressing::Metadata, type, alias::kImmutable, static_cast<int64_t>(offset), {klass});
}

Node* MethodBuilder::load_class(Node* object) {
  const KnownType known = type_of(object);
  if (known.exact) return class_constant(*known.klass);
  // Every object has a class, so the load relies on no cast.
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, Object::kClassOffset,
                {without_casts(object)});
}

Node* MethodBuilder::load_length(Node* array) {
  if (array->is(Op::NewArray)) return array->input(0);
  if (array->is(Op::Object) && array->known.klass->is_array()) return graph_.int_constant(broker_.length_of(array));
  return access(Op::Load, Addressing::Field, BasicType::Int, alias::kImmutable, Array::kLengthOffset, {array});
}

Node* MethodBuilder::load_field(Node* holder, const Field& field) {
  if (Node* constant = broker_.constant_field(holder, field)) return constant;
  const uint32_t first_new_id = graph_.node_count();
  Node* value = access_field(Op::Load, field, {holder});
  if (field.type() != BasicType::Reference) return value;

  if (is_of_reference(field) && field.offset == known::Reference_referent.offset) value->may_be_weak = true;
  const KnownType declared = declared_type(*field.holder, field.info->descriptor, field.descriptor().text());
  if (value->id >= first_new_id) {
    value->known = declared;
  } else {
    learn_type(value, declared);  // It is a value that was stored there, which has the field's type only on this path.
  }
  return value;
}

void MethodBuilder::build_field_access(Bytecode op) {
  const bool is_static = op == Bytecode::getstatic || op == Bytecode::putstatic;
  const bool is_put = op == Bytecode::putstatic || op == Bytecode::putfield;
  const Field* field = broker_.resolved_field(holder_, instruction().pool_index());
  if (field == nullptr || field->is_static() != is_static) return deoptimize(DeoptReason::Unlinked);
  if (is_static && !check_initialized(*field->holder)) return;
  if (is_put && field->is(acc::kFinal) && !may_write_final(*field))
    return refuse("it writes a final field outside a constructor");

  broker_.keep(*field->holder);
  Node* value = is_put ? pop(ir::type_of(field->type())) : nullptr;
  Node* holder = is_static ? broker_.mirror(*field->holder) : pop(Type::Ref);
  if (!check_null(holder)) return;
  if (!is_put) return push(load_field(holder, *field));
  if (field->type() == BasicType::Boolean) value = narrow(value, BasicType::Boolean);
  access_field(Op::Store, *field, {holder, value});
}

// As an unsigned number, a negative index is above any length.
Node* MethodBuilder::check_element(Node* array, Node* index) {
  if (!check_null(array)) return nullptr;
  Node* length = load_length(array);
  return check(Relation::Below, index, length, DeoptReason::Check, KnownClass::ArrayIndexOutOfBoundsException,
               {index, length});
}

void MethodBuilder::build_array_load(BasicType type) {
  Node* index = pop(Type::Int);
  Node* array = pop(Type::Ref);
  Node* in_bounds = check_element(array, index);
  if (in_bounds == nullptr) return;
  if (index->is_constant()) {
    if (Node* constant = broker_.constant_element(array, index->value, type)) return push(constant);
  }

  const uint32_t first_new_id = graph_.node_count();
  Node* element = access_element(Op::Load, type, {array, index}, in_bounds);
  const bool is_new_load = element->id >= first_new_id && element->is(Op::Load);
  if (is_new_load && holds_any_object(*array)) element->known.is_opaque = true;
  // The element's type is only a fact of this path, since the array's own type may be one.
  const Class* array_class = type_of(array).klass;
  if (array_class != nullptr && array_class->kind == ClassKind::ObjectArray && array_class->component->super != nullptr)
    learn_type(element, {.klass = array_class->component}, path_.facts.proof_of_class(array));
  push(element);
}

void MethodBuilder::build_array_store(BasicType type) {
  Node* value = pop(ir::type_of(type));
  Node* index = pop(Type::Int);
  Node* array = pop(Type::Ref);
  if (check_element(array, index) == nullptr) return;
  if (type == BasicType::Reference) value = check_array_store(array, value);
  if (type == BasicType::Byte) value = mask_for_boolean_array(array, value);
  if (path_) access_element(Op::Store, type, {array, index, value});
}

// bastore serves arrays of booleans too, and stores only the lowest bit in those.
Node* MethodBuilder::mask_for_boolean_array(Node* array, Node* value) {
  Node* bit = narrow(value, BasicType::Boolean);
  if (bit == value) return value;
  speculate_on_class(array);
  if (!path_) return value;
  Node* boolean_array = class_constant(broker_.primitive_array(BasicType::Boolean));
  return select(Relation::Eq, load_class(array), boolean_array, bit, value);
}

}  // namespace ijen::ir
