// Building the allocation of objects and arrays.
#include <algorithm>

#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

Class* MethodBuilder::resolved_class() {
  Class* klass = broker_.resolved_class(holder_, instruction().pool_index());
  if (klass == nullptr) deoptimize(DeoptReason::Unlinked);
  return klass;
}

Node* MethodBuilder::allocate(Op op, Class& klass, std::span<Node* const> lengths) {
  Node* object = graph_.make(op, Type::Ref, lengths);
  object->known = {.klass = &broker_.keep(klass), .exact = true, .non_null = true};
  object->state = state_before();
  return append(object);
}

Node* MethodBuilder::allocate(Class& klass) { return allocate(Op::New, klass, {}); }

// A negative length takes the slow path of the node, where the VM throws.
void MethodBuilder::build_allocation(Bytecode op) {
  if (op == Bytecode::newarray) {
    Node* length = pop(Type::Int);
    check_array_length(length);
    return push(allocate_array(broker_.primitive_array(static_cast<BasicType>(instruction().byte(1))), length));
  }
  Class* klass = resolved_class();
  if (klass == nullptr) return;
  if (op == Bytecode::multianewarray) return build_multi_array(*klass);
  if (op == Bytecode::anewarray) {
    Class* array_class = broker_.array_class(*klass);
    if (array_class == nullptr) return deoptimize(DeoptReason::Unlinked);
    Node* length = pop(Type::Int);
    check_array_length(length);
    return push(allocate_array(*array_class, length));
  }
  // Such a `new` never links. The interpreter throws for it.
  if (klass->is(acc::kAbstract) || klass->kind == ClassKind::Mirror) return deoptimize(DeoptReason::Unlinked);
  if (check_initialized(*klass)) push(allocate(*klass));
}

// A few rows are made one by one. Otherwise the node takes the length of each dimension, and the VM makes them all.
void MethodBuilder::build_multi_array(Class& klass) {
  constexpr int kMostDimensions = 4, kMostRows = 8;
  const int dimensions = instruction().byte(3);
  Slots lengths(dimensions);
  for (int i = dimensions - 1; i >= 0; --i) lengths[i] = pop(Type::Int);
  if (dimensions == 0 || dimensions > kMostDimensions) return refuse("it makes an array of many dimensions");
  const int64_t rows = dimensions == 2 && lengths[0]->is_constant() ? lengths[0]->value : 0;
  if (rows <= 0 || rows > kMostRows) return push(allocate(Op::NewArray, klass, lengths));
  Node* array = allocate_array(klass, lengths[0]);
  for (int i = 0; i < rows; ++i) {
    Node* row = allocate_array(*klass.component, lengths[1]);
    access_element(Op::Store, BasicType::Reference, {array, graph_.int_constant(i), row});
  }
  push(array);
}

}  // namespace ijen::ir
