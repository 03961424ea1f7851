// Reads a graph from text as printer.cpp writes it, so that a pass can be tried without a running VM.
#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "optimizer/ir/spelling.h"
#include "optimizer/ir/text.h"

namespace ijen::ir {
namespace {

// Takes the text before `end`, and drops `end` too.
std::string_view take_until(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// The words of a line, up to any remark.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) { advance(); }

  bool at_end() const { return next_.empty() || next_ == ";"; }
  std::string_view take() {
    const std::string_view word = next_;
    advance();
    return word;
  }
  bool take_if(std::string_view word) {
    if (next_ != word) return false;
    advance();
    return true;
  }

 private:
  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    next_ = take_until(rest_, ' ');
  }

  std::string_view rest_;
  std::string_view next_;
};

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

std::optional<BasicType> find_keyword(std::string_view word) {
  using enum BasicType;
  for (const BasicType type : {Boolean, Char, Float, Double, Byte, Short, Int, Long, Reference}) {
    if (word == type_keyword(type)) return type;
  }
  return std::nullopt;
}

// After a fault it goes on with stand-in values to the end of the line, and reports the first.
class Reader {
 public:
  Reader(Graph& graph, Names& names, FindClass find_class) : graph_(graph), names_(names), find_class_(find_class) {}

  std::string read(std::string_view text) {
    while (!text.empty() && fault_.empty()) read_line(Words(take_until(text, '\n')));
    for (const auto& [name, node] : values_) {
      const bool is_defined = node->block != nullptr || node->is(Op::Object);
      if (!is_defined) complain(name);
      names_.values[node] = name;
    }
    for (const auto& [name, block] : blocks_) {
      if (block->nodes.empty()) complain(name);
      names_.blocks[block] = name;
    }
    return fault_;
  }

 private:
  void complain(std::string_view word) {
    if (fault_.empty()) fault_ = "cannot make sense of '" + std::string(word) + "'";
  }

  template <class T>
  T expect(std::optional<T> found, std::string_view word) {
    if (!found) complain(word);
    return found.value_or(T{});
  }

  template <class Enum>
  Enum named(std::span<const std::string_view> names, std::string_view word) {
    return expect(find_name<Enum>(names, word), word);
  }

  template <class Number = int64_t>
  Number number(std::string_view word) {
    Number value{};
    if (word.empty() || std::from_chars(word.begin(), word.end(), value).ptr != word.end()) complain(word);
    return value;
  }

  Class* class_named(std::string_view name) {
    Class* klass = find_class_(name);
    if (klass == nullptr) complain(name);
    return klass;
  }

  // A field or a method, from "Class.member".
  template <class Member>
  Member* member_named(std::string_view word, std::span<Member> (Class::*members)() const) {
    std::string_view name = word;
    if (const Class* holder = class_named(take_until(name, '.'))) {
      for (Member& member : (holder->*members)()) {
        if (member.name() == name) return &member;
      }
    }
    complain(word);
    return nullptr;
  }

  Location location_named(std::string_view word) {
    if (word == "class") return Location::of_class();
    if (word == "length") return Location::of_length();
    if (word.ends_with("[]")) return Location::of_elements(expect(find_keyword(word.substr(0, word.find('['))), word));
    const Field* field = member_named(word, &Class::fields);
    return field != nullptr ? Location::of_field(*field) : Location{};
  }

  uint32_t alias_named(std::string_view word) {
    const std::optional<uint32_t> special = find_name<uint32_t>(kSpecialAliasNames, word);
    return special ? *special : location_named(word).alias;
  }

  Block* block_named(std::string_view name) {
    Block*& block = blocks_[name];
    if (block == nullptr) block = graph_.new_block(1);
    return block;
  }

  // A value may be used before its definition, which then fills in the node.
  Node* value_named(std::string_view name) {
    Node*& node = values_[name];
    if (node == nullptr) node = blank_node();
    return node;
  }

  Node* blank_node() { return graph_.make(Op::Phi, Type::Void); }

  Node* object_named(std::string_view name) {
    Node* node = value_named(name);
    node->op = Op::Object;
    node->type = Type::Ref;
    node->value = number(name.substr(1));
    node->known.non_null = true;
    return node;
  }

  Node* operand(std::string_view word) {
    if (word.starts_with('%')) return value_named(word);
    if (word.starts_with('@')) return object_named(word);
    if (word == "null") return graph_.null();
    if (word == "proven") return graph_.needless_proof();
    if (word == "padding") return graph_.constant(Type::Void, 0);
    if (word.ends_with(".class")) {
      Class* klass = class_named(take_until(word, '.'));
      return klass != nullptr ? graph_.class_constant(*klass) : graph_.null();
    }
    const std::string_view digits = word.substr(0, word.size() - 1);
    if (word.ends_with('L')) return graph_.long_constant(number(digits));
    if (word.ends_with('F')) return graph_.floating_constant(Type::Float, number<float>(digits));
    if (word.ends_with('D')) return graph_.floating_constant(Type::Double, number<double>(digits));
    return graph_.int_constant(number<int32_t>(word));
  }

  void read_line(Words words) {
    if (words.at_end()) return;
    const std::string_view first = words.take();
    if (first.ends_with(':')) return read_block_heading(first, words);
    if (block_ == nullptr) return complain(first);
    read_node(first, words);
  }

  void read_block_heading(std::string_view label, Words& words) {
    block_ = block_named(take_until(label, ':'));
    block_->frequency = number<double>(words.take());
    if (words.take_if("<-")) read_blocks(words, block_->predecessors);
    if (!words.at_end()) complain(words.take());
  }

  void read_blocks(Words& words, std::vector<Block*>& blocks) {
    while (!words.at_end()) blocks.push_back(block_named(words.take()));
  }

  void read_node(std::string_view first, Words& words) {
    const bool gives_value = words.take_if("=");
    Node& node = gives_value ? *value_named(take_until(first, ':')) : *blank_node();
    if (gives_value) node.type = named<Type>(kTypeNames, first);
    read_operation(node, gives_value ? words.take() : first);
    read_subject(node, words);

    std::vector<Node*> inputs;
    cases_.clear();
    while (!words.at_end()) {
      const std::string_view word = words.take();
      if (word == "[") {
        FrameState*& state = node.is(Op::Goto) ? block_->loop_entry_state : node.state;
        state = read_state(words);
      } else if (word == "->") {
        read_blocks(words, block_->successors);
      } else if (!read_setting(node, word)) {
        inputs.push_back(operand(word));
      }
    }
    node.inputs = graph_.copy<Node*>(inputs);
    node.cases = graph_.copy<SwitchCase>(cases_);
    block_->append(&node);
  }

  void read_operation(Node& node, std::string_view word) {
    node.op = named<Op>(kOpNames, take_until(word, '.'));
    if (node.effect() == Effect::Writes) node.alias = alias::kAnything;
    while (!word.empty()) {
      std::string_view variant = take_until(word, '.');
      if (const auto relation = find_name<Relation>(kRelationNames, variant)) {
        node.test.relation = *relation;
      } else if (const auto addressing = find_name<Addressing>(kAddressingNames, variant)) {
        node.addressing = *addressing;
      } else if (const auto order = find_name<MemoryOrder>(kOrderNames, variant)) {
        node.order = *order;
      } else if (const auto type = find_keyword(variant)) {
        node.memory_type = *type;
      } else if (variant == "nan") {
        node.test.if_unordered = true;
      } else {
        node.lanes = number<uint8_t>(take_until(variant, 'x'));
        node.lane_type = expect(find_keyword(variant), variant);
      }
    }
  }

  void read_subject(Node& node, Words& words) {
    if (node.is(Op::Call)) node.method = member_named(words.take(), &Class::methods);
    if (makes_object(node)) node.known = {.klass = class_named(words.take()), .exact = true, .non_null = true};
    if (!node.is_load_or_store() || node.memory_type != BasicType::Void) return;

    const Location location = location_named(words.take());
    node.memory_type = location.type;
    node.addressing = location.addressing;
    node.alias = location.alias;
    node.value = location.offset;
    if (const Field* field = alias::field_of(node.alias)) node.holder = field->holder;
  }

  // False if the word is no setting.
  bool read_setting(Node& node, std::string_view word) {
    const std::string_view key = take_until(word, '=');
    if (key == value_word(node)) {
      node.value = number(word);
    } else if (key == "alias") {
      node.alias = alias_named(word);
    } else if (key == "case") {
      cases_.push_back({number<int32_t>(take_until(word, '>')), number<uint32_t>(word)});
    } else if (key == "class") {
      node.known.klass = class_named(word);
    } else if (key == "payload") {
      node.holder = class_named(word);
    } else if (key == "non_null") {
      node.known.non_null = true;
    } else if (key == "opaque") {
      node.known.is_opaque = true;
    } else if (key == "elidable") {
      node.elidable = true;
    } else if (key == "peeks_at_weak") {
      node.peeks_at_weak = true;
    } else if (key == "fills_trace") {
      node.fills_trace = true;
    } else if (key == "never_negative") {
      node.is_never_negative = true;
    } else if (key == "defined") {
      node.proofs.defined = operand(word);
    } else if (key == "in_bounds") {
      node.proofs.in_bounds = operand(word);
    } else if (key == "typed") {
      node.proofs.typed = operand(word);
    } else if (key == "reason") {
      node.reason = named<DeoptReason>(kReasonNames, word);
    } else {
      return false;
    }
    return true;
  }

  FrameState* read_state(Words& words) {
    std::string_view label = words.take();
    FrameState state{nullptr, Bci{number<int32_t>(take_until(label, ':'))}, 0, nullptr, {}};
    std::vector<Node*> values;
    while (!words.at_end() && !words.take_if("]")) {
      const std::string_view word = words.take();
      if (word.starts_with("failed=")) {
        state.failed.add(named<DeoptReason>(kReasonNames, word.substr(word.find('=') + 1)));
      } else {
        values.push_back(word == "_" ? nullptr : operand(word));
      }
    }
    state.values = graph_.copy<Node*>(values);
    return graph_.new_state(state);
  }

  Graph& graph_;
  Names& names_;
  FindClass find_class_;
  Block* block_ = nullptr;
  std::vector<SwitchCase> cases_;  // Of the node that is being read.
  std::map<std::string_view, Block*> blocks_;
  std::map<std::string_view, Node*> values_;
  std::string fault_;
};

}  // namespace

std::string read_text(Graph& graph, Names& names, std::string_view text, FindClass find_class) {
  return Reader(graph, names, find_class).read(text);
}

}  // namespace ijen::ir
