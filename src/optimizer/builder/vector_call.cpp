#include "optimizer/builder/vector_call.h"

#include "machine/cpu.h"

namespace ijen::ir {
namespace {

std::optional<Payload> payload_of(const Class* klass) {
  for (; klass != nullptr; klass = klass->super) {
    if (klass->name == vector_api::kVectorClass) return Payload::Vector;
    if (klass->name == vector_api::kMaskClass) return Payload::Mask;
    if (klass->name == vector_api::kShuffleClass) return Payload::Shuffle;
  }
  return std::nullopt;
}

}  // namespace

Node* MethodBuilder::VectorCall::result_of(vector_api::Entry entry) {
  using enum vector_api::Entry;
  switch (entry) {
    case FromBits: return from_bits();
    case AddIndex: return add_index();
    case MaskOfRange: return mask_of_range();
    case Unary: return unary();
    case Binary: return binary();
    case Ternary: return ternary();
    case ShiftByInt: return shift_by_int();
    case Reduction: return reduction();
    case Extract: return extract();
    case Insert: return insert();
    case Compare: return compare();
    case Test: return test();
    case MaskReduction: return mask_reduction();
    case Blend: return blend();
    case Rearrange: return rearrange();
    case SelectFrom: return select_from();
    case ShuffleToVector: return shuffle_to_vector();
    case MoveByMask: return move_by_mask();
    case Convert: return convert();
    case Load: return load();
    case LoadMasked: return load_masked();
    case Store: return store();
    case StoreMasked: return store_masked();
    case Rebox: return next();
  }
  return nullptr;
}

bool MethodBuilder::VectorCall::build(vector_api::Entry entry) {
  Node* result = result_of(entry);
  if (!builder_.path_) return true;
  return !lanes_.has_failed() && builder_.result_is(result);
}

Node* MethodBuilder::VectorCall::next() {
  Node* value = arguments_[next_slot_];
  next_slot_ += is_wide(value->type) ? 2 : 1;
  return value;
}

int64_t MethodBuilder::VectorCall::next_number() {
  const Node* value = next();
  if (!value->is_constant()) lanes_.fail();
  return value->value;
}

VectorCode MethodBuilder::VectorCall::next_code() { return vector_api::operation_of(next_number()); }

Class* MethodBuilder::VectorCall::next_class() { return builder_.class_in_mirror(without_casts(next())); }

LaneShape MethodBuilder::VectorCall::shape_for(const Class* element, int64_t count) {
  const bool is_usable = element != nullptr && element->is_primitive() && count >= 2 &&
                         count * size_in_bytes(element->element_type) <= cpu().vector_size;
  if (is_usable) return {lane_type_for(element->element_type), static_cast<int>(count)};
  lanes_.fail();
  return {BasicType::Int, 2};
}

LaneShape MethodBuilder::VectorCall::next_shape() {
  const Class* element = next_class();
  return shape_for(element, next_number());
}

// A shuffle has bytes until JDK 25.
MethodBuilder::VectorCall::Species MethodBuilder::VectorCall::species_of(Class* klass, LaneShape shape) {
  const std::optional<Payload> payload = payload_of(klass);
  if (!payload || !klass->is(acc::kFinal)) return {nullptr, shape};
  if (*payload == Payload::Shuffle && vector_api::shuffles_have_bytes()) shape.type = BasicType::Byte;
  return {klass, *payload == Payload::Vector ? shape : shape.integers(), *payload};
}

MethodBuilder::VectorCall::Species MethodBuilder::VectorCall::next_species() {
  Class* klass = next_class();
  return species_of(klass, next_shape());
}

MethodBuilder::VectorCall::Kinds MethodBuilder::VectorCall::next_kinds(bool has_mask_class) {
  Class* vector_class = next_class();
  Class* mask_class = has_mask_class ? next_class() : nullptr;
  const LaneShape shape = next_shape();
  return {species_of(vector_class, shape), species_of(mask_class, shape)};
}

Class& MethodBuilder::VectorCall::payload_class(const Species& species) {
  return builder_.broker_.primitive_array(species.payload == Payload::Mask ? BasicType::Boolean : species.shape.type);
}

Node* MethodBuilder::VectorCall::unbox(Node* object, const Species& species) {
  if (species.klass == nullptr) lanes_.fail();
  if (lanes_.has_failed() || !builder_.path_) return lanes_.constant(species.shape, 0);
  object = without_casts(object);
  builder_.guard(Relation::Ne, object, graph_.null(), DeoptReason::Intrinsic);
  if (builder_.path_)
    builder_.guard(Relation::Eq, builder_.load_class(object), builder_.class_constant(*species.klass),
                   DeoptReason::Intrinsic);
  Node* node = graph_.make(Op::UnboxVector, Type::Vector, {object});
  node->lane_type = species.shape.type;
  node->lanes = species.shape.lanes;
  node->holder = &payload_class(species);
  node->proofs = {.defined = builder_.proof_of_non_null(object), .typed = builder_.path_.facts.proof_of_class(object)};
  return builder_.add(node);
}

Node* MethodBuilder::VectorCall::next_vector(const Species& species) { return unbox(next(), species); }

// Null if there is none.
Node* MethodBuilder::VectorCall::next_optional_mask(const Kinds& kinds) {
  if (!vector_api::operations_take_masks()) return nullptr;
  Node* mask = without_casts(next());
  return mask->is_constant() ? nullptr : unbox(mask, kinds.mask);
}

Node* MethodBuilder::VectorCall::box(Node* vector, const Species& species) {
  if (species.klass == nullptr || species.payload == Payload::Shuffle ||
      !builder_.broker_.is_initialized(*species.klass))
    lanes_.fail();
  vector = lanes_.reinterpret(vector, species.shape);
  if (lanes_.has_failed()) return nullptr;
  Node* node = graph_.make(Op::BoxVector, Type::Ref, {vector});
  node->known = {.klass = &builder_.broker_.keep(*species.klass), .exact = true, .non_null = true};
  node->holder = &payload_class(species);
  node->state = builder_.state_before();
  return builder_.append(node);
}

// Where the mask that follows is not set, the result is `otherwise`.
Node* MethodBuilder::VectorCall::box_masked(Node* vector, Node* otherwise, const Kinds& kinds) {
  Node* mask = next_optional_mask(kinds);
  return box(mask != nullptr ? lanes_.blend(mask, vector, otherwise) : vector, kinds.vector);
}

Node* MethodBuilder::VectorCall::scalar(Op op, Type type, std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(op, type, inputs);
  return lanes_.has_failed() ? node : builder_.add(node);
}

// A lane's value is passed as a long, and a floating one as its bits.
Node* MethodBuilder::VectorCall::coerced(Node* value) {
  if (is_floating(value->type)) value = scalar(Op::Reinterpret, is_wide(value->type) ? Type::Long : Type::Int, {value});
  return value->type == Type::Long ? value : scalar(Op::Convert, Type::Long, {value});
}

Node* MethodBuilder::VectorCall::broadcast_coerced(Node* bits, LaneShape shape) {
  if (shape.lane_size() < 8) bits = scalar(Op::Convert, Type::Int, {bits});
  if (!shape.is_floating()) return lanes_.broadcast(shape, bits);
  const bool was_floating = bits->is(Op::Reinterpret) && bits->lanes == 0;
  return lanes_.broadcast(shape,
                          was_floating ? bits->input(0) : scalar(Op::Reinterpret, ir::type_of(shape.type), {bits}));
}

// The base and the offset, as Unsafe has them.
std::pair<Node*, Node*> MethodBuilder::VectorCall::next_address() {
  Node* base = next();
  Node* offset = next();
  if (vector_api::accesses_tell_of_segments()) next();
  return {base, offset};
}

bool MethodBuilder::build_vector_operation(Method& target, const Slots& arguments) {
  const std::optional<vector_api::Entry> entry = vector_api::entry_named(target.name().text());
  return entry && may_speculate(DeoptReason::Intrinsic) && VectorCall(*this, arguments).build(*entry);
}

// The operations on a phi can be inlined only if its class is known, and the loop has not been seen yet.
void MethodBuilder::speculate_on_vector_classes(const OpenLoop& loop) {
  for (Node* phi : loop.phis) {
    if (phi == nullptr || phi->type != Type::Ref) continue;
    const KnownType first = type_of(phi->input(0));
    if (!first.exact || !first.non_null || !payload_of(first.klass) || !may_speculate(DeoptReason::Type)) continue;
    guard(Relation::Ne, phi, graph_.null(), DeoptReason::Type);
    guard(Relation::Eq, load_class(phi), class_constant(*first.klass), DeoptReason::Type);
  }
}

}  // namespace ijen::ir
