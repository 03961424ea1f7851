// The IR from text, as printer.cpp writes it, so that a pass can be tried on a graph without a running VM.
#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "optimizer/ir/graph.h"
#include "optimizer/ir/spelling.h"
#include "optimizer/ir/text.h"

namespace ijen::ir {
namespace {

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return take_until(line, ' ');
}

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::find(names.begin(), names.end(), word);
  return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin())) : std::nullopt;
}

std::optional<BasicType> find_keyword(std::string_view word) {
  for (auto type = static_cast<int>(BasicType::Boolean); type < static_cast<int>(BasicType::Void); ++type) {
    if (word == type_keyword(static_cast<BasicType>(type))) return static_cast<BasicType>(type);
  }
  return std::nullopt;
}

class Reader {
 public:
  explicit Reader(Graph& graph) : graph_(graph) {}

  std::string read(std::string_view text) {
    while (!text.empty() && fault_.empty()) {
      std::string_view line = take_until(text, '\n');
      line = take_until(line, ';');
      const std::string_view first = take_word(line);
      if (!first.empty()) first.ends_with(':') ? read_block(first, line) : read_node(first, line);
    }
    for (const auto& [name, node] : values_) {
      if (node->block == nullptr && !node->is(Op::Object)) complain(name);
    }
    for (const auto& [name, block] : blocks_) {
      if (block->nodes.empty()) complain(name);
    }
    return fault_;
  }

 private:
  void complain(std::string_view word) {
    if (fault_.empty()) fault_ = "cannot make sense of '" + std::string(word) + "'";
  }

  template <class T>
  T sure(std::optional<T> found, std::string_view word) {
    if (!found) complain(word);
    return found.value_or(T{});
  }

  template <class Number = int64_t>
  Number number(std::string_view word) {
    Number value{};
    if (word.empty() || std::from_chars(word.begin(), word.end(), value).ptr != word.end()) complain(word);
    return value;
  }

  Block& block_named(std::string_view name) {
    Block*& block = blocks_[name];
    return *(block = block != nullptr ? block : graph_.new_block(1));
  }

  Node* operand(std::string_view word) {
    if (word == "_") return nullptr;
    if (word[0] != '%' && word[0] != '@') {
      const int64_t bits = number(take_until(word, ':'));
      return graph_.constant(std::min(sure(find_name<Type>(kTypeNames, word), word), Type::Proof), bits);
    }
    Node*& node = values_[word];
    if (node != nullptr) return node;
    node = word[0] == '@' ? graph_.make(Op::Object, Type::Ref) : graph_.make(Op::Phi, Type::Void);
    if (word[0] == '@') {
      node->value = number(word.substr(1));
      node->known.non_null = true;
    }
    return node;
  }

  void read_block(std::string_view label, std::string_view line) {
    block_ = &block_named(take_until(label, ':'));
    block_->frequency = number<double>(take_word(line));
    for (std::string_view word; !(word = take_word(line)).empty();) block_->predecessors.push_back(&block_named(word));
  }

  void read_mnemonic(Node& node, std::string_view word) {
    const std::string_view name = take_until(word, '.');
    node.op = sure(find_name<Op>(kOpNames, name), name);
    while (!word.empty()) {
      std::string_view part = take_until(word, '.');
      if (const auto relation = find_name<Relation>(kRelationNames, part)) {
        node.test.relation = *relation;
      } else if (const auto addressing = find_name<Addressing>(kAddressingNames, part)) {
        node.addressing = *addressing;
      } else if (const auto type = find_keyword(part)) {
        node.memory_type = *type;
      } else if (part == "nan") {
        node.test.if_unordered = true;
      } else {
        node.lanes = number(take_until(part, 'x'));
        node.lane_type = sure(find_keyword(part), part);
      }
    }
  }

  FrameState* read_state(std::string_view& line) {
    const Bci bci{number<int32_t>(take_word(line))};
    std::vector<Node*> values;
    for (std::string_view word; !(word = take_word(line)).empty() && word != "]";) values.push_back(operand(word));
    return graph_.new_state({nullptr, bci, 0, nullptr, graph_.copy<Node*>(values)});
  }

  void read_node(std::string_view word, std::string_view line) {
    if (block_ == nullptr) return complain(word);
    Node& node = word[0] == '%' ? *operand(take_until(word, ':')) : *graph_.make(Op::Phi, Type::Void);
    if (line.starts_with("= ")) {
      node.type = sure(find_name<Type>(kTypeNames, word), word);
      line.remove_prefix(2);
      word = take_word(line);
    }
    read_mnemonic(node, word);

    std::vector<Node*> inputs;
    std::vector<SwitchCase> cases;
    while (!(word = take_word(line)).empty()) {
      std::string_view setting = word;
      const std::string_view key = take_until(setting, '=');
      if (key == "alias") {
        node.alias = number(setting);
      } else if (key == "value") {
        node.value = number(setting);
      } else if (key == "reason") {
        node.reason = static_cast<DeoptReason>(number(setting));
      } else if (key == "defined") {
        node.proofs.defined = operand(setting);
      } else if (key == "in_bounds") {
        node.proofs.in_bounds = operand(setting);
      } else if (key == "typed") {
        node.proofs.typed = operand(setting);
      } else if (word == "non_null") {
        node.known.non_null = true;
      } else if (word == "opaque") {
        node.known.is_opaque = true;
      } else if (key == "case") {
        cases.push_back({number<int32_t>(take_until(setting, '>')), number<uint32_t>(setting)});
      } else if (word == "[") {
        (node.is(Op::Goto) ? block_->loop_entry_state : node.state) = read_state(line);
      } else if (word.starts_with("->")) {
        block_->successors.push_back(&block_named(word.substr(2)));
      } else {
        inputs.push_back(operand(word));
      }
    }
    node.inputs = graph_.copy<Node*>(inputs);
    node.cases = graph_.copy<SwitchCase>(cases);
    block_->append(&node);
  }

  Graph& graph_;
  Block* block_ = nullptr;
  std::map<std::string_view, Block*> blocks_;
  std::map<std::string_view, Node*> values_;
  std::string fault_;
};

}  // namespace

std::string read_text(Graph& graph, std::string_view text) { return Reader(graph).read(text); }

}  // namespace ijen::ir
