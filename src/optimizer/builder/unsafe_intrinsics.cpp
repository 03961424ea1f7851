// Building the methods of Unsafe.
#include "intrinsics/unsafe_access.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// `holder` is what is known of the object's class, or null.
bool may_be_referent(const Class* holder, const Node& offset) {
  const Class* reference = loaded_class(KnownClass::Reference);
  if (reference == nullptr) return true;
  if (offset.is(Op::Constant) && offset.value != known::Reference_referent.offset) return false;
  return holder == nullptr || holder->is_interface() || holder->is_subtype_of(*reference) ||
         reference->is_subtype_of(*holder);
}

}  // namespace

bool MethodBuilder::try_unsafe_intrinsic(Method& target, const Slots& arguments) {
  const std::string_view name = target.name().text();
  if (name == "loadFence" || name == "storeFence" || name == "fullFence") {
    append(graph_.make(Op::Fence, Type::Void))->value = name == "fullFence" ? 1 : 0;
    return true;
  }
  if (name == "allocateInstance") {
    Class* klass = class_in_mirror(arguments[1]);
    const bool is_plain = klass != nullptr && klass->kind == ClassKind::Instance && broker_.is_initialized(*klass) &&
                          !klass->is(acc::kAbstract);
    return is_plain && result_is(allocate(*klass));
  }
  const std::optional<UnsafeAccess> unsafe = UnsafeAccess::of(target);
  if (!unsafe) return false;

  using enum UnsafeAccess::Operation;
  const BasicType type = unsafe->type;
  Node* base = arguments[1];
  Node* offset = arguments[2];
  Node* first = unsafe->operation != Get ? arguments[4] : nullptr;
  // Memory that has gone away is the program's fault, and the interpreter says so.
  auto raw = [&](Op op, uint32_t alias, std::initializer_list<Node*> inputs) {
    Node* node = access(op, Addressing::Raw, type, alias, 0, inputs);
    if (!type_of(base).non_null && type != BasicType::Reference) node->state = state_before();
    return node;
  };
  auto alias_within = [&](const Node* object) {
    const Class* klass = type_of(object).klass;
    if (object->is(Op::Constant)) return alias::kUnstable;
    return klass != nullptr && klass->kind == ClassKind::PrimitiveArray ? alias::of_elements(klass->element_type)
                                                                        : alias::kAnything;
  };
  if (is_floating(ir::type_of(type)) && unsafe->operation > Put) return false;
  switch (unsafe->operation) {
    case Get: {
      Node* value = raw(Op::Load, unsafe->is_ordered ? alias::kAnything : alias::kUnstable, {base, offset});
      if (type == BasicType::Reference && may_be_referent(type_of(base).klass, *offset)) value->may_be_weak = true;
      Node* zero = graph_.int_constant(0);
      return result_is(type == BasicType::Boolean ? select(Relation::Ne, value, zero, graph_.int_constant(1), zero)
                                                  : value);
    }
    case Put:
      raw(Op::Store, unsafe->is_ordered ? alias::kAnything : alias_within(base), {base, offset, first});
      if (unsafe->is_volatile) append(graph_.make(Op::Fence, Type::Void))->value = 1;
      return true;
    case Swap: return result_is(raw(Op::Exchange, alias::kAnything, {base, offset, first}));
    case Add: return result_is(raw(Op::FetchAdd, alias::kAnything, {base, offset, first}));
    default: {
      Node* seen = raw(Op::CompareExchange, alias::kAnything, {base, offset, first, arguments[4 + slot_count(type)]});
      return result_is(unsafe->operation == Exchange
                           ? seen
                           : select(Relation::Eq, seen, first, graph_.int_constant(1), graph_.int_constant(0)));
    }
  }
}

}  // namespace ijen::ir
