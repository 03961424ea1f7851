// Building the methods of Unsafe: its fences, and its accesses to an object and an offset or to an address.
#include "intrinsics/unsafe_access.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// The argument slots of an access. Slot 0 is the Unsafe itself, and the offset takes two.
constexpr size_t kBaseSlot = 1, kOffsetSlot = 2, kFirstOperandSlot = 4;

// `holder` is what is known of the object's class, or null.
bool may_be_referent(const Class* holder, const Node& offset) {
  const Class* reference = loaded_class(KnownClass::Reference);
  if (reference == nullptr) return true;
  if (offset.is_constant() && offset.value != known::Reference_referent.offset) return false;
  return holder == nullptr || holder->is_interface() || holder->is_subtype_of(*reference) ||
         reference->is_subtype_of(*holder);
}

// What a write at an unknown offset within `base` may change. `klass` is what is known of its class, or null.
uint32_t alias_within(const Node& base, const Class* klass) {
  const bool is_outside_heap = base.is_constant();
  if (is_outside_heap) return alias::kUnstable;
  if (klass != nullptr && klass->kind == ClassKind::PrimitiveArray) return alias::of_elements(klass->element_type);
  return alias::kAnything;
}

// The field that every instance of the class has at that offset, or null. The VM has its own ways with some classes.
const Field* field_at(const Class* klass, const Node& offset, BasicType type) {
  if (klass == nullptr || klass->kind != ClassKind::Instance || !offset.is_constant()) return nullptr;
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields()) {
      if (!field.is_static() && field.offset == offset.value) return field.type() == type ? &field : nullptr;
    }
  }
  return nullptr;
}

}  // namespace

bool MethodBuilder::build_fence(MemoryOrder order) {
  Node* fence = graph_.make(Op::Fence, Type::Void);
  fence->order = order;
  append(fence);
  return true;
}

bool MethodBuilder::build_allocate_instance(const Slots& arguments) {
  Class* klass = class_in_mirror(arguments[1]);
  if (klass == nullptr || klass->kind != ClassKind::Instance) return false;
  if (!broker_.is_initialized(*klass) || klass->is(acc::kAbstract)) return false;
  return result_is(allocate(*klass));
}

// The inputs start with the base and the offset.
Node* MethodBuilder::make_raw_access(Op op, BasicType type, std::span<Node* const> inputs) {
  const KnownType known = type_of(inputs[0]);
  const uint32_t alias = op == Op::Load ? alias::kUnstable : alias_within(*inputs[0], known.klass);
  Node* node = make_access(op, Addressing::Raw, type, alias, 0, {});
  node->inputs = graph_.copy<Node*>(inputs);
  // Memory outside the heap may have been unmapped. The access then deoptimizes, and the interpreter throws.
  if (!known.non_null && type != BasicType::Reference) node->state = state_before();
  return node;
}

// The Vector API checks an index, and makes an offset of it. The index itself makes a cheaper address.
void MethodBuilder::address_as_element(Node& access) {
  const KnownType known = type_of(access[0]);
  if (!known.non_null || known.klass == nullptr || known.klass->kind != ClassKind::PrimitiveArray) return;
  const BasicType element = known.klass->element_type;
  if (size_in_bytes(element) != size_in_bytes(access.memory_type) || access.access_mask() != nullptr) return;
  const Node* offset = access[1];
  if (!offset->is_with_constant(Op::Add) || offset->input(1)->value != Array::data_offset(element)) return;
  const Node* index = offset->input(0);
  if (size_in_bytes(element) > 1) {
    if (!index->is_with_constant(Op::Shl) || index->input(1)->value != size_shift(element)) return;
    index = index->input(0);
  }
  if (!index->is(Op::Convert) || index->input(0)->type != Type::Int) return;
  access.inputs[0] = known_as(access[0], *known.klass);
  access.inputs[1] = index->input(0);
  access.addressing = Addressing::Element;
  access.alias = alias::of_elements(element);
  access.value = Array::data_offset(element);
  if (access.is(Op::Load)) access.proofs = {.defined = proof_of_non_null(access[0]), .in_bounds = reached()};
}

Node* MethodBuilder::add_unsafe_access(Op op, const UnsafeAccess& unsafe, std::initializer_list<Node*> inputs) {
  std::vector<Node*> operands(inputs);
  const KnownType known = type_of(operands[0]);
  const Field* field = known.non_null ? field_at(known.klass, *operands[1], unsafe.type) : nullptr;
  Node* node = nullptr;
  if (field != nullptr && (op == Op::Load || op == Op::Store) && unsafe.type != BasicType::Boolean) {
    // As the access of a field it changes no other memory, and may be moved or removed like any such access.
    operands.erase(operands.begin());
    operands[0] = known_as(*inputs.begin(), broker_.keep(*field->holder));
    node = make_access(op, Addressing::Field, unsafe.type, alias::of_field(*field), field->offset, {});
    node->inputs = graph_.copy<Node*>(operands);
  } else {
    node = make_raw_access(op, unsafe.type, operands);
  }
  node->order = unsafe.order;
  return add_access(node);
}

bool MethodBuilder::build_unsafe_access(const UnsafeAccess& unsafe, const Slots& arguments) {
  using Operation = UnsafeOperation;
  Node* base = arguments[kBaseSlot];
  Node* offset = arguments[kOffsetSlot];
  auto operand = [&](size_t number) { return arguments[kFirstOperandSlot + number * slot_count(unsafe.type)]; };
  auto compare_and_exchange = [&] {
    return add_unsafe_access(Op::CompareExchange, unsafe, {base, offset, operand(0), operand(1)});
  };
  switch (unsafe.operation) {
    case Operation::Get: {
      Node* value = add_unsafe_access(Op::Load, unsafe, {base, offset});
      if (unsafe.type == BasicType::Reference && value->addressing == Addressing::Raw)
        value->may_be_weak |= may_be_referent(type_of(base).klass, *offset);
      if (unsafe.type == BasicType::Boolean) value = as_boolean(Relation::Ne, value, graph_.int_constant(0));
      return result_is(value);
    }
    case Operation::Put: add_unsafe_access(Op::Store, unsafe, {base, offset, operand(0)}); return true;
    case Operation::GetAndSet: return result_is(add_unsafe_access(Op::Exchange, unsafe, {base, offset, operand(0)}));
    case Operation::GetAndAdd: return result_is(add_unsafe_access(Op::FetchAdd, unsafe, {base, offset, operand(0)}));
    case Operation::CompareAndExchange: return result_is(compare_and_exchange());
    case Operation::CompareAndSet: return result_is(as_boolean(Relation::Eq, compare_and_exchange(), operand(0)));
  }
  return false;
}

}  // namespace ijen::ir
