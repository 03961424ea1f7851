#include "x64/backend/selector.h"

#include <algorithm>

#include "base/backward.h"
#include "optimizer/backend/array_addresses.h"
#include "x64/backend/selections.h"

namespace ijen::x64 {

Kind kind_of(const Node& node) {
  switch (node.type) {
    case Type::Long: return Kind::Int64;
    case Type::Ref: return Kind::Reference;
    case Type::Float: return Kind::Float;
    case Type::Double: return Kind::Double;
    case Type::Vector: {
      const int size = node.lanes * static_cast<int>(size_in_bytes(node.lane_type));
      if (size <= size_of(Kind::Vector16)) return Kind::Vector16;
      return size <= size_of(Kind::Vector32) ? Kind::Vector32 : Kind::Vector64;
    }
    default: return Kind::Int32;
  }
}

Selector::Selector(mir::Function& function, Literals& literals)
    : function_(function),
      literals_(literals),
      facts_(function.graph),
      is_covered_(function.graph.node_count()),
      last_site_of_(function.graph.node_count()) {}

void Selector::run() {
  // The input that a loop's phi takes from the latch is visited before the phi.
  for (const ir::Loop& loop : function_.graph.loops) {
    for (const Node* phi : loop.header->phis) value_of(phi->input(1));
  }
  for (const ir::Block* block : backward(function_.graph.blocks)) select(*block);
}

void Selector::select(const ir::Block& block) {
  instructions_.clear();
  for (const Node* node : backward(block.nodes)) {
    if (!needs_instructions(*node)) continue;
    node_ = node;
    const ptrdiff_t first = std::ssize(instructions_);
    select_node(*this, *node);
    std::reverse(instructions_.begin() + first, instructions_.end());
  }
  std::ranges::reverse(instructions_);

  std::vector<mir::Phi> phis;
  std::vector<ValueId> inputs;
  for (const Node* phi : block.phis) {
    inputs.clear();
    for (const Node* input : phi->inputs) inputs.push_back(value_of(input));
    phis.push_back({value_of(phi), function_.copy(inputs)});
  }
  function_.set_contents(block, phis, instructions_);
}

bool Selector::needs_instructions(const Node& node) const {
  if (is_needed(node)) return true;
  if (node.is(Op::Load)) return (node.state != nullptr || node.clobbers_memory()) && !is_covered_[node.id];
  return !node.is_pure();
}

ValueId Selector::value_of(ValueName name) {
  if (name.node == nullptr) return name.id;
  const Node& node = *name.node;
  ValueId& value = function_.value_of_node[node.id];
  if (value != mir::kNoValue) return value;
  const bool is_constant = node.effect() == ir::Effect::Floats;
  // The allocator's moves may have to read it from there.
  if (is_constant && !node.is_constant(0) && !immediate(&node) && !node.is_class) literals_.add(node);
  value = function_.new_value(kind_of(node), is_constant ? &node : nullptr);
  return value;
}

mir::Operand& Selector::add_operand(Role role, ValueName name, RegisterSet allowed) {
  const ValueId value = value_of(name);
  return function_.add_operand({.role = role, .kind = function_.kind_of(value), .value = value, .allowed = allowed});
}

Virtual Selector::use_as(Role role, ValueName value, RegisterSet allowed) {
  return Virtual(add_operand(role, value, allowed));
}

Virtual Selector::use(ValueName value, RegisterSet allowed) { return use_as(Role::Input, value, allowed); }

Virtual Selector::use_late(ValueName value, RegisterSet allowed) { return use_as(Role::LateInput, value, allowed); }

Virtual Selector::define(ValueName value, RegisterSet allowed) {
  return Virtual(add_operand(Role::Result, value, allowed));
}

Virtual Selector::define_apart(ValueName value, RegisterSet allowed) {
  return Virtual(add_operand(Role::ResultApart, value, allowed));
}

Virtual Selector::temporary(Kind kind, RegisterSet allowed) {
  return Virtual(function_.add_operand({.role = Role::Temporary, .kind = kind, .allowed = allowed}));
}

void Selector::add_fixed_operand(Role role, ValueName name, const Reg& reg) {
  mir::Operand& operand = add_operand(role, name, mir::kAnyRegister);
  operand.is_fixed = true;
  operand.place = reg.getIdx();
}

void Selector::use_in(ValueName value, const Reg& reg) { add_fixed_operand(Role::Input, value, reg); }

void Selector::define_in(ValueName value, const Reg& reg) { add_fixed_operand(Role::Result, value, reg); }

Source Selector::anywhere(const Node* node, Role role, RegisterSet allowed) {
  if (node->effect() == ir::Effect::Floats && !immediate(node) && !node->is_class) return literal(node);
  mir::Operand& operand = add_operand(role, node, allowed);
  operand.may_be_in_slot = true;
  return Virtual(operand);
}

// A later pattern may have looked through the load's one user, and asked for the load's own value. The memory must not
// be read a second time then, since another thread may write it in between.
bool Selector::can_cover_load_in_null_test(const Node* input) const {
  if (!can_cover(input, Op::Load) || is_needed(*input) || input->may_be_weak) return false;
  return !(input->peeks_at_weak && has_load_barrier(*input)) && facts_.can_wait_until(*input, *node_);
}

bool Selector::can_cover_load(const Node* input) const {
  return can_cover_load_in_null_test(input) && !has_load_barrier(*input);
}

const mir::Site* Selector::cover_load(const Node* load) {
  is_covered_[load->id] = true;
  return add_site_if_faults(*load);
}

bool Selector::can_fold(const Node* input) const {
  if (!can_cover_load(input) || input->state != nullptr) return false;
  // A load that widens what it reads does more than an operand can.
  const int size = static_cast<int>(size_in_bytes(input->memory_type));
  if (input->lanes == 0) return size == size_of(kind_of(*input));
  const bool is_whole = input->inputs.size() == input_count(input->addressing);
  return is_whole && size * input->lanes == size_of(kind_of(*input));
}

Source Selector::source(const Node* node, Role role, RegisterSet allowed) {
  if (!can_fold(node)) return anywhere(node, role, allowed);
  return {address_of(*node, role), 8 * size_of(kind_of(*node))};
}

Memory Selector::address_of(const Node& access, Role role) {
  using ir::Addressing;
  const auto offset = static_cast<int32_t>(access.value);
  auto in_object = [&](int32_t more) {
    // With wide references, share_array_addresses() has put the object's address in the place of each.
    const int scale = has_wide_references() ? 1 : kLeastObjectAlignment;
    return Memory{.index = use_as(role, access[0]), .scale = scale, .offset = offset + more};
  };
  auto from_pointer = [&](const Node* pointer, int32_t more) {
    return Memory{.base = use_as(role, pointer), .offset = offset + more};
  };
  const auto size = static_cast<int>(size_in_bytes(access.memory_type));
  switch (access.addressing) {
    case Addressing::Thread: return {.offset = offset};
    case Addressing::Field: return in_object(0);
    case Addressing::Metadata: return from_pointer(access[0], 0);
    case Addressing::Pointer: {
      if (const std::optional<int32_t> index = small_index_of(access)) return from_pointer(access[0], *index * size);
      Memory element = from_pointer(access[0], 0);
      element.index = use_as(role, access[1]);
      element.scale = size;
      return element;
    }
    case Addressing::Raw:
      if (access[0]->is_constant()) {
        const std::optional<Sum> sum = access[1]->block == access.block ? as_scaled_sum(*access[1]) : std::nullopt;
        if (!sum) return from_pointer(access[1], 0);
        return {use_as(role, sum->base), use_as(role, sum->index), sum->scale, offset};
      }
      if (const std::optional<int32_t> distance = small_index_of(access)) return in_object(*distance);
      break;
    case Addressing::Element:
      if (const std::optional<int32_t> index = small_index_of(access)) return in_object(*index * size);
      break;
  }
  // The second input counts bytes.
  Memory place = in_object(0);
  place.base = use_as(role, access[1]);
  return place;
}

void Selector::add_site_value(const Node* node) {
  if (last_site_of_[node->id] == next_.site) return;
  last_site_of_[node->id] = next_.site;
  if (node->is(Op::Object)) literals_.add(*node);
  if (node->effect() != ir::Effect::Floats) site_values_.push_back(value_of(node));
}

const mir::Site* Selector::add_site(mir::Site::Form form, const Node* node, std::span<Node* const> operands) {
  next_.site = function_.make<mir::Site>(form, node, std::span<const ValueId>());
  site_values_.clear();
  if (node != nullptr) node->for_each_state_value([this](const Node* held) { add_site_value(held); });
  for (const Node* operand : operands) add_site_value(operand);
  next_.site->values = function_.copy(site_values_);
  needs_frame_ |= next_.site->may_collect();
  return next_.site;
}

const mir::Site* Selector::add_site_if_faults(const Node& access) {
  return access.state != nullptr ? add_site(mir::Site::Form::Fault, &access) : nullptr;
}

void Selector::add_instruction(const mir::Encoding& encoding) {
  next_.operands = function_.take_operands();
  next_.origin = node_;
  next_.encoding = &encoding;
  instructions_.push_back(std::exchange(next_, {}));
}

}  // namespace ijen::x64
