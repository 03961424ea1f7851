#include "optimizer/builder/method_builder.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "object/observer.h"
#include "optimizer/ir/simplify.h"
#include "runtime/variables.h"

namespace ijen {
namespace ir {
namespace {

// Of references, at least one of which is not the constant null.
KnownType common_type(std::span<Node* const> values, FunctionRef<KnownType(size_t)> type_at) {
  std::optional<KnownType> common;
  bool may_be_null = false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i]->is(Op::Constant)) {
      may_be_null = true;
    } else {
      common = either(common.value_or(type_at(i)), type_at(i));
    }
  }
  common->non_null &= !may_be_null;
  return *common;
}

}  // namespace

MethodBuilder::MethodBuilder(Compilation& compilation, Method& method, const BytecodeFlow& flow, MethodBuilder* caller)
    : compilation_(compilation),
      graph_(compilation.graph),
      broker_(compilation.broker),
      method_(method),
      holder_(broker_.keep(*method.holder)),
      file_(*holder_.file),
      code_(method.code().data()),
      flow_(flow),
      profile_(broker_.profile_of(method)),
      local_count_(method.info->max_locals),
      caller_(caller),
      incoming_(flow.blocks().size()) {
  broker_.note_parsed(method);
}

void MethodBuilder::parse_root(Compilation& compilation) {
  Method& method = *compilation.request.method;
  const Bci osr_bci = compilation.request.osr_bci;
  const bool is_osr = osr_bci != OptimizedInfo::kWholeMethod;
  const BytecodeFlow flow(*method.holder->file, *method.info, std::max(osr_bci, kFirstBci));
  MethodBuilder parser(compilation, method, flow, nullptr);
  if (!flow.is_supported()) return parser.refuse("it has subroutines, irreducible loops or too many locals");

  Path& path = parser.path_;
  path.block = compilation.graph.new_block(1);
  path.slots.resize(parser.local_count_);
  auto receive = [&](Op op, int slot, Type type) {
    Node* value = path.slots[slot] = parser.append(compilation.graph.make(op, type));
    value->value = slot;
    return value;
  };
  if (is_osr) {
    for (FrameSlot local{0}; local < parser.local_count_; ++local) {
      constexpr std::string_view kKinds = "-ilfda";  // In the order of Type.
      if (flow.live_at(osr_bci)[local])
        receive(Op::OsrLocal, local, static_cast<Type>(kKinds.find(flow.kind_of_local(osr_bci, local))));
    }
    if (code_is_debuggable) {
      for_each_visible_local(method, osr_bci, [&](FrameSlot local, BasicType type) {
        // The table of variables is not verified.
        if (path.slots[local] == nullptr && (type == BasicType::Reference) == holds_reference(method, osr_bci, local))
          receive(Op::OsrLocal, local, ir::type_of(type));
      });
    }
    path.locks.resize(compilation.request.osr_locks);
  } else {
    int slot = 0;
    if (!method.is_static())
      receive(Op::Parameter, slot++, Type::Ref)->known = {method.holder->is_interface() ? nullptr : method.holder.get(),
                                                          method.holder->is(acc::kFinal), true};
    for (const std::string_view parameter : Parameters(method.descriptor().text())) {
      const BasicType type = basic_type_of(parameter[0]);
      receive(Op::Parameter, slot, ir::type_of(type))->known =
          parser.declared_type(*method.holder, method.info->descriptor, parameter);
      slot += slot_count(type);
    }
  }
  Node* entry_check = parser.append(compilation.graph.make(Op::EntryCheck, Type::Void));
  entry_check->state = parser.make_state(std::max(osr_bci, kFirstBci), path.slots);
  if (!is_osr && method.is(acc::kSynchronized)) {
    // If it deoptimizes there, the VM takes the lock, and needs the object.
    if (!method.is_static()) entry_check->state->values[0] = path.slots[0];
    parser.lock(method.is_static() ? compilation.broker.mirror(*method.holder) : path.slots[0], kFirstBci);
  }
  if (parser.profile_.exists()) parser.frequency_per_count_ = 1.0 / std::max(parser.profile_.calls(), 1U);
  parser.parse_blocks();
}

void MethodBuilder::refuse(const char* why) {
  compilation_.refusal = why;
  path_.block = nullptr;
}

Node* MethodBuilder::append(Node* node) {
  if (!path_) return node;
  absorb_casts(graph_, *node, adder());
  path_.block->append(node);
  path_.facts.note(*node);
  return node;
}

Node* MethodBuilder::add(Node* node) {
  Node* simpler = simplify(graph_, node, adder());
  return simpler == node ? append(node) : simpler;
}

Node* MethodBuilder::select(Test test, Node* a, Node* b, Node* if_so, Node* if_not) {
  Node* node = graph_.make(Op::Select, if_so->type, {without_casts(a), without_casts(b), if_so, if_not});
  node->test = test;
  return add(node);
}

Node* MethodBuilder::as_boolean(Test test, Node* a, Node* b) {
  return select(test, a, b, graph_.int_constant(1), graph_.int_constant(0));
}

Node* MethodBuilder::narrow(Node* value, BasicType type) {
  if (type == BasicType::Boolean) return add(Op::And, Type::Int, {value, graph_.int_constant(1)});
  if (ir::type_of(type) != Type::Int || type == BasicType::Int) return value;
  Node* node = graph_.make(Op::Narrow, Type::Int, {value});
  node->memory_type = type;
  return add(node);
}

// With the type Void, it takes one slot, whatever that holds.
Node* MethodBuilder::pop(Type type) {
  if (is_wide(type)) pop(Type::Void);
  Node* value = nullptr;
  if (path_.slots.size() > static_cast<size_t>(local_count_)) {
    value = path_.slots.back();
    path_.slots.pop_back();
    if (path_.slots.size() < slots_untouched_) {
      popped_.push_back(value);
      --slots_untouched_;
    }
  }
  if (type == Type::Void || (value != nullptr && value->type == type)) return value;
  if (path_) refuse("its code would not pass verification");
  return graph_.constant(type, 0);
}

void MethodBuilder::push(Node* value) {
  path_.slots.push_back(value);
  if (value != nullptr && is_wide(value->type)) path_.slots.push_back(nullptr);
}

BytecodeFlow::Locals MethodBuilder::kept_at(Bci bci) const {
  BytecodeFlow::Locals kept = flow_.live_at(bci);
  if (code_is_debuggable)
    for_each_visible_local(method_, bci, [&](FrameSlot local, BasicType /*type*/) { kept.set(local); });
  return kept;
}

FrameState* MethodBuilder::make_state(Bci bci, std::span<Node* const> slots) {
  Slots values(slots.begin(), slots.end());
  const BytecodeFlow::Locals live = kept_at(bci);
  for (int local = 0; local < local_count_; ++local) {
    if (!live[local]) values[local] = nullptr;
  }
  for (Node*& value : values) {
    if (value != nullptr) value = without_casts(value);
  }
  values.insert(values.end(), path_.locks.begin(), path_.locks.end());
  return graph_.new_state(
      {&method_, bci, static_cast<uint16_t>(path_.locks.size()), caller_state_, graph_.copy<Node*>(values)});
}

FrameState* MethodBuilder::state_before() {
  if (state_before_ == nullptr) {
    Slots slots(path_.slots.begin(), path_.slots.begin() + static_cast<ptrdiff_t>(slots_untouched_));
    slots.insert(slots.end(), popped_.rbegin(), popped_.rend());
    state_before_ = make_state(state_bci_, slots);
  }
  return state_before_;
}

Node* MethodBuilder::guard(Test test, Node* a, Node* b, DeoptReason reason) {
  if (!path_) return nullptr;
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  if (const std::optional<bool> holds = path_.facts.decide(test, a, b)) {
    if (!*holds) {
      deoptimize(reason);
      return nullptr;
    }
    Node* earlier = path_.facts.proof_of_decision(a);
    return earlier != nullptr ? earlier : graph_.needless_proof();
  }
  Node* node = append(graph_.make(Op::Guard, Type::Proof, {a, b}));
  node->test = test;
  node->reason = reason;
  node->state = state_before();
  path_.facts.learn(*node);
  return node;
}

void MethodBuilder::deoptimize(DeoptReason reason) {
  if (!path_) return;
  Node* node = append(graph_.make(Op::Deoptimize, Type::Void));
  node->reason = reason;
  node->state = state_before();
  path_.block = nullptr;
}

Path MethodBuilder::split(Test test, Node* a, Node* b, double probability) {
  if (!path_) return {};
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  Path taken = path_;
  if (const std::optional<bool> holds = path_.facts.decide(test, a, b)) {
    (*holds ? path_ : taken).block = nullptr;
    return taken;
  }
  Block& from = *path_.block;
  append(graph_.make(Op::Branch, Type::Void, {a, b}))->test = test;
  taken.block = graph_.new_block(from.frequency * probability);
  path_.block = graph_.new_block(from.frequency * (1 - probability));
  add_edge(from, *taken.block);
  add_edge(from, *path_.block);
  if (b->is(Op::Constant) && (a->type == Type::Ref || a->is_class_load())) {
    note_passed(taken, test, a, b);
    note_passed(path_, !test, a, b);
  }
  return taken;
}

void MethodBuilder::note_passed(Path& path, Test test, Node* a, Node* b) {
  Node* proof = graph_.make(Op::Passed, Type::Proof, {a, b});
  proof->test = test;
  path.block->append(proof);
  path.facts.learn(*proof);
}

void MethodBuilder::set_aside(std::vector<Path>& paths) {
  if (path_) paths.push_back(path_);
  path_.block = nullptr;
}

// Casts of one reference make no phi of it, which would hide that it is the same object.
Node* MethodBuilder::merge_values(Block& block, std::span<Node* const> inputs) {
  auto add_to_block = [&](Node* node) {
    block.append(node);
    return node;
  };
  Node* first = without_casts(inputs[0]);
  if (std::any_of(inputs.begin(), inputs.end(), [&](Node* input) { return without_casts(input) != first; }))
    return add_to_block(graph_.make(Op::Phi, first->type, inputs));
  // The verifier gives a merge no better type than any of its inputs has.
  if (std::find(inputs.begin(), inputs.end(), first) != inputs.end()) return first;

  Node* merged = graph_.clone(*inputs[0]);
  merged->inputs[0] = first;
  Slots proofs;
  for (const Node* input : inputs) {
    proofs.push_back(input->proofs.typed);
    merged->value |= input->value;
    if (input->known.klass != merged->known.klass) merged->known.klass = nullptr;
  }
  merged->proofs.typed = add_to_block(graph_.make(Op::Phi, Type::Proof, proofs));
  return add_to_block(merged);
}

void MethodBuilder::merge(std::vector<Path>& paths) {
  std::erase_if(paths, [](const Path& path) { return !path; });
  path_.block = nullptr;
  if (paths.empty()) return;
  if (paths.size() == 1) {
    path_ = std::move(paths[0]);
    return paths.clear();
  }
  Path merged = paths[0];
  merged.block = graph_.new_block(0);
  Node* reached = nullptr;
  auto merged_proof = [&] {
    if (reached == nullptr) merged.block->append(reached = graph_.make(Op::Reached, Type::Proof));
    return reached;
  };
  for (const Path& path : paths) {
    if (path.slots.size() != merged.slots.size() || path.locks != merged.locks)
      return refuse("its monitors or operands are not balanced");
    path.block->append(graph_.make(Op::Goto, Type::Void));
    add_edge(*path.block, *merged.block);
    merged.block->frequency += path.block->frequency;
    if (&path != paths.data()) merged.facts.intersect(path.facts, merged_proof);
  }
  Slots inputs;
  for (size_t slot = 0; slot < merged.slots.size(); ++slot) {
    Node*& value = merged.slots[slot];
    inputs.clear();
    for (const Path& path : paths) inputs.push_back(path.slots[slot]);
    if (std::all_of(inputs.begin(), inputs.end(), [&](const Node* input) { return input == value; })) continue;
    if (std::any_of(inputs.begin(), inputs.end(),
                    [&](const Node* input) { return input == nullptr || input->type != inputs[0]->type; })) {
      value = nullptr;
      continue;
    }
    value = merge_values(*merged.block, inputs);
    if (!value->is(Op::Phi) || value->type != Type::Ref || value->block != merged.block) continue;
    // A phi's own type is what its inputs' definitions show. What the paths have learned is a fact, with a proof.
    value->known = common_type(inputs, [&](size_t i) { return inputs[i]->known; });
    const KnownType learned = common_type(inputs, [&](size_t i) { return paths[i].facts.type_of(inputs[i]); });
    if (learned != value->known) merged.facts.learn_type(value, learned, merged_proof());
  }
  path_ = std::move(merged);
  paths.clear();
}

}  // namespace ir

const char* build_graph(ir::Graph& graph, Broker& broker, const OptimizeRequest& request, bool prunes) {
  ir::Compilation compilation{graph, broker, request, prunes};
  ir::MethodBuilder::parse_root(compilation);
  return compilation.refusal;
}

}  // namespace ijen
