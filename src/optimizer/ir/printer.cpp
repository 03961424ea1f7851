// The IR as text. What follows a semicolon belongs to the running VM, and reader.cpp skips it.
#include <fmt/core.h>

#include "optimizer/ir/graph.h"
#include "optimizer/ir/spelling.h"
#include "optimizer/ir/text.h"

namespace ijen::ir {
namespace {

template <class Enum>
std::string_view name_in(const std::string_view* names, Enum value) {
  return names[static_cast<int>(value)];
}

std::string operand(const Node* node) {
  if (node == nullptr) return "_";
  if (node->is(Op::Constant)) return fmt::format("{}:{}", node->value, name_in(kTypeNames, node->type));
  return node->is(Op::Object) ? fmt::format("@{}", node->value) : fmt::format("%{}", node->id);
}

std::string operands(std::span<Node* const> nodes) {
  std::string text;
  for (const Node* node : nodes) text += " " + operand(node);
  return text;
}

std::string mnemonic(const Node& node) {
  std::string text(name_in(kOpNames, node.op));
  if (node.is_test()) {
    text += fmt::format(".{}{}", name_in(kRelationNames, node.test.relation),
                        node.test.if_unordered && is_floating(node[0]->type) ? ".nan" : "");
  }
  if (node.memory_type != BasicType::Void) text += fmt::format(".{}", type_keyword(node.memory_type));
  if (node.lanes != 0) text += fmt::format(".{}x{}", node.lanes, type_keyword(node.lane_type));
  if (node.op >= Op::Load && node.op <= Op::FetchAdd)
    text += fmt::format(".{}", name_in(kAddressingNames, node.addressing));
  return text;
}

std::string describe(const Node& node) {
  std::string text = node.type == Type::Void ? "" : fmt::format("%{}:{} = ", node.id, name_in(kTypeNames, node.type));
  text += mnemonic(node);
  if (node.is(Op::Load) || node.effect() == Effect::Writes) text += fmt::format(" alias={}", node.alias);
  if (node.value != 0) text += fmt::format(" value={}", node.value);
  if (node.reason != DeoptReason::Expected) text += fmt::format(" reason={}", static_cast<int>(node.reason));
  for (const SwitchCase& one : node.cases) text += fmt::format(" case={}>{}", one.key, one.successor);
  if (node.proofs.defined != nullptr) text += " defined=" + operand(node.proofs.defined);
  if (node.proofs.in_bounds != nullptr) text += " in_bounds=" + operand(node.proofs.in_bounds);
  if (node.proofs.typed != nullptr) text += " typed=" + operand(node.proofs.typed);
  if (node.is(Op::Parameter) && node.known.non_null) text += " non_null";
  if (node.is(Op::Parameter) && node.known.is_opaque) text += " opaque";
  text += operands(node.inputs);
  const bool is_jump = node.is(Op::Goto);
  const FrameState* state = is_jump ? node.block->loop_entry_state : node.state;
  if (state != nullptr) text += fmt::format(" [ {}{} ]", state->bci, operands(state->values));
  if (node.effect() == Effect::Ends) {
    for (const Block* successor : node.block->successors) text += fmt::format(" ->b{}", successor->id);
  }

  if (node.method != nullptr)
    text += fmt::format(" ; {}.{}", node.method->holder->name.text(), node.method->name().text());
  if (node.is_allocation() && node.known.klass != nullptr) text += fmt::format(" ; {}", node.known.klass->name.text());
  if (state != nullptr && state->method != nullptr) text += fmt::format(" ; in {}", state->method->name().text());
  for (const Node* virtual_state : node.virtual_states)
    text += fmt::format(" ; {{{} }}", operands(virtual_state->inputs));
  return text;
}

}  // namespace

std::string to_text(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("b{}: {:.3g}", block->id, block->frequency);
    for (const Block* predecessor : block->predecessors) text += fmt::format(" b{}", predecessor->id);
    text += "\n";
    for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
      for (const Node* node : *list) text += "  " + describe(*node) + "\n";
    }
  }
  return text;
}

}  // namespace ijen::ir
