// Building the methods of Math and of the boxes, and the checks of an index.
#include "classfile/descriptor.h"
#include "machine/cpu.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// Of a method whose first parameters have one type. A long or a double takes two slots.
Node* parameter(std::span<Node* const> arguments, size_t number) {
  return arguments[is_wide(arguments[0]->type) ? 2 * number : number];
}

}  // namespace

bool MethodBuilder::build_unary(Op op, const Slots& arguments) {
  return result_is(add(op, result_type(), {arguments[0]}));
}

bool MethodBuilder::build_binary(Op op, const Slots& arguments) {
  return result_is(add(op, result_type(), {arguments[0], parameter(arguments, 1)}));
}

bool MethodBuilder::build_count_bits(Op op, const Slots& arguments) {
  return cpu().has_bit_instructions && build_unary(op, arguments);
}

bool MethodBuilder::build_masked_move(Op op, const Slots& arguments) {
  return cpu().has_bit_instructions && build_binary(op, arguments);
}

// On just those processors where the other tiers have a leaf, so that all agree on the bits of a NaN.
bool MethodBuilder::build_float16(Op op, const Slots& arguments) {
  return cpu().has_bit_instructions && build_unary(op, arguments);
}

// Of a short or a char. The shift brings its two bytes down again, with or without a sign.
bool MethodBuilder::build_swap_bytes(Op shift, const Slots& arguments) {
  return result_is(add(shift, Type::Int, {add(Op::ReverseBytes, Type::Int, {arguments[0]}), graph_.int_constant(16)}));
}

bool MethodBuilder::build_abs(const Slots& arguments) {
  const Type type = result_type();
  if (is_floating(type)) return build_unary(Op::Abs, arguments);
  Node* negated = add(Op::Neg, type, {arguments[0]});
  return result_is(add(Op::Max, type, {arguments[0], negated}));
}

bool MethodBuilder::build_round(Rounding rounding, const Slots& arguments) {
  if (!cpu().has_vectors) return false;
  Node* rounded = graph_.make(Op::Round, result_type(), {arguments[0]});
  rounded->value = static_cast<int>(rounding);
  return result_is(add(rounded));
}

bool MethodBuilder::build_fma(const Slots& arguments) {
  if (!cpu().has_vectors) return false;
  return result_is(
      add(Op::MultiplyAdd, result_type(), {arguments[0], parameter(arguments, 1), parameter(arguments, 2)}));
}

// As guards, these checks look like those of an array, and the passes remove them in the same ways.
bool MethodBuilder::build_check_index(const Slots& arguments) {
  if (!may_speculate(DeoptReason::Intrinsic)) return false;
  Node* index = arguments[0];
  Node* length = parameter(arguments, 1);
  guard(Relation::Ge, length, graph_.constant(length->type, 0), DeoptReason::Intrinsic);
  guard(Relation::Below, index, length, DeoptReason::Intrinsic);
  return result_is(result_type() != Type::Void ? index : nullptr);
}

// One Box node stands for both taking a small number's box from the JDK's cache and making a new one. So it can be
// removed as a whole where only the number is used.
bool MethodBuilder::build_value_of(Method& target, KnownField<Ref<ObjectArray>> cache_field, const Slots& arguments) {
  const Field* field = cache_field.declaration();
  if (field == nullptr || !field->holder->is_initialized()) return false;
  Class& holder = *field->holder;
  if (!broker_.is_initialized(broker_.adopt(holder))) return false;

  Node* cache = broker_.constant_field(broker_.mirror(holder), *field);
  Node* box = graph_.make(Op::Box, Type::Ref, {arguments[0], cache, load_length(cache)});
  box->memory_type = basic_type_of((*Parameters(target.descriptor().text()))[0]);
  box->value = box->memory_type == BasicType::Char ? 0 : INT8_MIN;  // The number whose box is first in the cache.
  box->known = {.klass = target.holder, .exact = true, .non_null = true};
  box->state = state_before();
  return result_is(append(box));
}

}  // namespace ijen::ir
