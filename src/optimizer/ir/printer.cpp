// Writes a graph as text. A node's line leaves out whatever has its default value:
//
//   %name:type = Operation.variants subject inputs settings [ frame state ] { virtual objects } -> successors ; remark
#include <fmt/core.h>

#include <optional>

#include "optimizer/ir/spelling.h"
#include "optimizer/ir/text.h"

namespace ijen::ir {
namespace {

template <class Enum>
std::string_view name_in(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

template <class Member>
std::string member_name(const Member& member) {
  return fmt::format("{}.{}", member.holder->name.text(), member.name().text());
}

std::string alias_name(uint32_t alias) {
  if (const Field* field = alias::field_of(alias)) return member_name(*field);
  if (alias < std::size(kSpecialAliasNames)) return std::string(kSpecialAliasNames[alias]);
  return fmt::format("{}[]", type_keyword(static_cast<BasicType>(alias)));
}

std::string constant_text(const Node& constant) {
  if (constant.is_class) return fmt::format("{}.class", class_of_constant(&constant).name.text());
  switch (constant.type) {
    case Type::Int: return fmt::format("{}", constant.value);
    case Type::Long: return fmt::format("{}L", constant.value);
    case Type::Float: return fmt::format("{}F", static_cast<float>(floating_value(&constant)));
    case Type::Double: return fmt::format("{}D", floating_value(&constant));
    case Type::Ref: return "null";
    case Type::Proof: return "proven";
    default: return "padding";
  }
}

struct NamedLocation {
  std::string name;
  Location location;
};

// Nothing unless one word says all about the access's memory, except perhaps for its offset.
std::optional<NamedLocation> named_location_of(const Node& node) {
  if (!node.is_load_or_store()) return std::nullopt;
  if (node.is_class_load()) return NamedLocation{"class", Location::of_class()};
  if (node.is_length_load()) return NamedLocation{"length", Location::of_length()};
  if (node.is_element_access() && node.alias == alias::of_elements(node.memory_type))
    return NamedLocation{fmt::format("{}[]", type_keyword(node.memory_type)), Location::of_elements(node.memory_type)};
  const Field* field = alias::field_of(node.alias);
  if (field == nullptr || field->type() != node.memory_type) return std::nullopt;
  return NamedLocation{member_name(*field), Location::of_field(*field)};
}

std::string virtual_field_name(const Class& klass, const VirtualField& virtual_field) {
  if (klass.is_array()) {
    const int offset = virtual_field.offset - Array::data_offset(klass.element_type);
    return fmt::format("[{}]", offset / size_in_bytes(klass.element_type));
  }
  for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields()) {
      if (!field.is_static() && field.offset == virtual_field.offset) return std::string(field.name().text());
    }
  }
  return fmt::format("+{}", virtual_field.offset);
}

class Printer {
 public:
  // Without names, it uses ids.
  explicit Printer(Names* names) : names_(names) {}

  std::string print(const Graph& graph) {
    for (const Block* block : graph.blocks) name_of(*block);  // So that they are numbered from the top.
    for (const Block* block : graph.blocks) {
      write("{}: {:.4g}", name_of(*block), block->frequency);
      write_blocks("<-", block->predecessors);
      write("\n");
      block->for_each_node([this](const Node* node) { write_node(*node); });
    }
    return std::move(text_);
  }

 private:
  template <class... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...);
  }

  std::string name_of(const Block& block) {
    if (names_ == nullptr) return fmt::format("b{}", block.id);
    std::string& name = names_->blocks[&block];
    if (name.empty()) name = fmt::format("b{}", ++unnamed_blocks_);
    return name;
  }

  std::string name_of(const Node* value) {
    if (value == nullptr) return "_";
    if (value->is_constant()) return constant_text(*value);
    if (value->is(Op::Object)) return fmt::format("@{}", value->value);
    if (names_ == nullptr) return fmt::format("%{}", value->id);
    std::string& name = names_->values[value];
    if (name.empty()) name = fmt::format("%{}", ++unnamed_values_);
    return name;
  }

  void write_blocks(std::string_view arrow, const std::vector<Block*>& blocks) {
    if (!blocks.empty()) write(" {}", arrow);
    for (const Block* block : blocks) write(" {}", name_of(*block));
  }

  void write_values(std::span<Node* const> values) {
    for (const Node* value : values) write(" {}", name_of(value));
  }

  void write_node(const Node& node) {
    const std::optional<NamedLocation> named = named_location_of(node);
    write("  ");
    if (node.type != Type::Void) write("{}:{} = ", name_of(&node), name_in(kTypeNames, node.type));
    write_operation(node);
    write_subject(node, named);
    write_values(node.inputs);
    if (node.value != (named ? named->location.offset : 0)) write(" {}={}", value_word(node), node.value);
    write_settings(node);
    if (node.is(Op::Goto)) {
      write_state(node.block->loop_entry_state, node.block->loop_entry_virtual_states);
    } else {
      write_state(node.state, node.virtual_states);
    }
    if (node.effect() == Effect::Ends) write_blocks("->", node.block->successors);
    if (node.state != nullptr && node.state->method != nullptr) write(" ; in {}", node.state->method->name().text());
    write("\n");
  }

  void write_operation(const Node& node) {
    write("{}", name_in(kOpNames, node.op));
    if (node.has_relation()) write(".{}", name_in(kRelationNames, node.test.relation));
    if (node.has_relation() && node.test.if_unordered && compares_floating(node)) write(".nan");
    if (node.order != MemoryOrder::Plain) write(".{}", name_in(kOrderNames, node.order));
    if (node.lanes != 0) write(".{}x{}", node.lanes, type_keyword(node.lane_type));
  }

  // The memory, the method or the class that the node is about.
  void write_subject(const Node& node, const std::optional<NamedLocation>& named) {
    if (named) return write(" {}", named->name);
    if (node.memory_type != BasicType::Void) write(".{}", type_keyword(node.memory_type));
    if (has_address(node)) write(".{}", name_in(kAddressingNames, node.addressing));
    if (node.method != nullptr) write(" {}", member_name(*node.method));
    if (makes_object(node)) write(" {}", node.known.klass->name.text());
    const uint32_t usual_alias = node.effect() == Effect::Writes ? alias::kAnything : alias::kImmutable;
    if (node.alias != usual_alias) write(" alias={}", alias_name(node.alias));
  }

  void write_settings(const Node& node) {
    for (const SwitchCase& one : node.cases) write(" case={}>{}", one.key, one.successor);
    const bool declares_type = node.is(Op::Parameter) || node.is(Op::Cast);
    if (declares_type && node.known.klass != nullptr) write(" class={}", node.known.klass->name.text());
    if (node.is(Op::Parameter) && node.known.non_null) write(" non_null");
    if (node.is(Op::Parameter) && node.known.is_opaque) write(" opaque");
    if (node.is(Op::BoxVector) || node.is(Op::UnboxVector)) write(" payload={}", node.holder->name.text());
    if (node.elidable) write(" elidable");
    if (node.peeks_at_weak) write(" peeks_at_weak");
    if (node.fills_trace) write(" fills_trace");
    if (node.is_never_negative) write(" never_negative");
    if (node.proofs.defined != nullptr) write(" defined={}", name_of(node.proofs.defined));
    if (node.proofs.in_bounds != nullptr) write(" in_bounds={}", name_of(node.proofs.in_bounds));
    if (node.proofs.typed != nullptr) write(" typed={}", name_of(node.proofs.typed));
    if (node.reason != DeoptReason::Expected) write(" reason={}", name_in(kReasonNames, node.reason));
  }

  // Only the innermost frame is shown.
  void write_state(const FrameState* state, std::span<Node* const> virtual_states) {
    if (state == nullptr) return;
    write(" [ {}:", static_cast<int>(state->bci));
    write_values(state->values);
    for (size_t reason = 0; reason < std::size(kReasonNames); ++reason) {
      if (state->failed.has(static_cast<DeoptReason>(reason))) write(" failed={}", kReasonNames[reason]);
    }
    write(" ]");
    for (const Node* virtual_state : virtual_states) write_virtual_state(*virtual_state);
  }

  void write_virtual_state(const Node& virtual_state) {
    const Node* object = virtual_state[0];
    const Class& klass = *object->known.klass;
    write(" {{ {} {}", name_of(object), klass.name.text());
    for (size_t i = 0; i < virtual_state.fields.size(); ++i)
      write(" {}={}", virtual_field_name(klass, virtual_state.fields[i]), name_of(virtual_state[i + 1]));
    write(" }}");
  }

  Names* names_;
  int unnamed_values_ = 0;
  int unnamed_blocks_ = 0;
  std::string text_;
};

}  // namespace

std::string to_text(const Graph& graph) { return Printer(nullptr).print(graph); }

std::string to_text(const Graph& graph, Names names) { return Printer(&names).print(graph); }

}  // namespace ijen::ir
