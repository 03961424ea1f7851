// How the VectorBody computes each of a loop's values for all lanes.
#include "optimizer/passes/vector_body.h"

namespace ijen::ir {
namespace {

bool is_wider(BasicType a, BasicType b) { return size_in_bytes(a) > size_in_bytes(b); }

}  // namespace

Node* VectorBody::lanes_of(Node* value, BasicType type) {
  if (builder_.has_failed() || value->type == Type::Ref || value->is_class) return fail(type);
  if (const auto found = translated_.find({value, type}); found != translated_.end()) return found->second;
  Node* lanes = translate(*value, type);
  translated_[{value, type}] = lanes;
  return lanes;
}

// From lanes that hold values as they are stored.
Node* VectorBody::extend(Node* lanes, BasicType stored_type, BasicType type) {
  const bool is_unsigned = stored_type == BasicType::Char || stored_type == BasicType::Boolean;
  return is_unsigned ? builder_.zero_extend(lanes, type) : builder_.convert(lanes, type);
}

Node* VectorBody::translate(Node& node, BasicType type) {
  const BasicType own_type = lane_type_for(node.type);
  if (loop_.is_invariant(&node)) {
    Node* scalar =
        is_wider(type, own_type) ? setting_.add_scalar(graph_.make(Op::Convert, Type::Long, {&node})) : &node;
    return builder_.broadcast(shape(type), scalar);
  }
  switch (node.op) {
    case Op::Load: return extend(loaded_.at(&node), node.memory_type, type);
    case Op::Narrow: {
      const BasicType narrow_type = lane_type_for(node.memory_type);
      if (!is_wider(type, narrow_type)) return lanes_of(node[0], type);
      return extend(lanes_of(node[0], narrow_type), node.memory_type, type);
    }
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return builder_.convert(builder_.unary(node.op, own_lanes_of(node[0])), type);
    default: break;
  }
  if (is_wider(type, own_type)) return builder_.convert(own_lanes_of(&node), type);
  // It may give wider lanes, if the low bits depend on the high ones.
  return builder_.convert(translate_operation(node, type), type);
}

Node* VectorBody::translate_operation(Node& node, BasicType type) {
  auto binary_in = [&](BasicType lane_type) {
    Node* a = lanes_of(node[0], lane_type);
    return builder_.binary(node.op, a, lanes_of(node[1], lane_type));
  };
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor: return binary_in(type);
    case Op::Div: return is_floating(node.type) ? binary_in(type) : fail(type);
    case Op::Min:
    case Op::Max:
      return binary_in(is_floating(node.type) ? type
                                              : lanes_to_hold(hull_of(range_of(node[0]), range_of(node[1])), type));
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr:
    case Op::RotateLeft: return translate_shift(node, type);
    case Op::Neg: return builder_.unary(node.op, lanes_of(node[0], type));
    case Op::Abs:
    case Op::Sqrt:
    case Op::ReverseBytes: return builder_.unary(node.op, own_lanes_of(node[0]));
    case Op::Round: return builder_.round(own_lanes_of(node[0]), node.value);
    case Op::MultiplyAdd: {
      Node* a = own_lanes_of(node[0]);
      Node* b = own_lanes_of(node[1]);
      return builder_.multiply_add(a, b, own_lanes_of(node[2]));
    }
    case Op::FromFloat16: return builder_.convert_float16(node.op, lanes_of(node[0], BasicType::Short));
    case Op::ToFloat16: return builder_.convert_float16(node.op, own_lanes_of(node[0]));
    case Op::Convert: return translate_conversion(node, type);
    case Op::Reinterpret: return builder_.reinterpret(own_lanes_of(node[0]), shape(lane_type_for(node.type)));
    case Op::Phi:
      if (node.block == loop_.header) return translate_induction(node, type);
      [[fallthrough]];
    case Op::Select: return choose(node, [&](Node* input) { return lanes_of(input, type); });
    default: return fail(type);
  }
}

// A reduction has no value in each iteration, only a part of it in each lane.
Node* VectorBody::translate_induction(Node& phi, BasicType type) {
  const std::optional<Induction> induction = Induction::of(loop_, &phi);
  if (!induction) return fail(type);
  const int lowest_lane = setting_.iterations_before + (plan_.descends ? setting_.lanes - 1 : 0);
  Node* lowest = builder_.constant(shape(type), lowest_lane);
  Node* iterations = builder_.binary(plan_.descends ? Op::Sub : Op::Add, lowest, builder_.lane_numbers(shape(type)));
  Node* changes = builder_.binary(Op::Mul, iterations, lanes_of(induction->amount, type));
  Node* first = builder_.broadcast(shape(type), recompute(graph_, loop_, &phi, setting_.values, setting_.add_scalar));
  return builder_.binary(induction->is_subtracted ? Op::Sub : Op::Add, first, changes);
}

Node* VectorBody::translate_conversion(Node& node, BasicType type) {
  Node* input = node[0];
  if (is_floating(input->type)) return builder_.convert(own_lanes_of(input), lane_type_for(node.type));
  return lanes_of(input, is_floating(node.type) ? lanes_to_hold(range_of(input), BasicType::Int) : type);
}

Node* VectorBody::translate_shift(Node& node, BasicType type) {
  const BasicType own_type = lane_type_for(node.type);
  Node* highest = graph_.int_constant(bits_in(node.type) - 1);
  if (!loop_.is_invariant(node[1])) {
    Node* counts = lanes_of(node[1], own_type);
    counts = builder_.binary(Op::And, counts, builder_.constant(shape(own_type), highest->value));
    return builder_.shift(node.op, own_lanes_of(node[0]), counts);
  }
  if (!node[1]->is_constant()) {
    Node* count = setting_.add_scalar(graph_.make(Op::And, Type::Int, {node[1], highest}));
    return builder_.shift(node.op, own_lanes_of(node[0]), count);
  }
  const auto count = static_cast<int>(node[1]->value & highest->value);
  const Range range = range_of(node[0]);
  Op op = node.op;
  BasicType lane_type = own_type;
  if (op == Op::Shl) {
    lane_type = type;
  } else if (op != Op::RotateLeft && range.least >= 0) {
    op = Op::Ushr;
    lane_type = lanes_to_hold({0, range.most / 2}, type);
  } else if (op == Op::Shr) {
    lane_type = lanes_to_hold(range, type);
  }
  if (count >= shape(lane_type).lane_bits()) lane_type = own_type;
  return builder_.shift(op, lanes_of(node[0], lane_type), count);
}

}  // namespace ijen::ir
