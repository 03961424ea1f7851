// The steps that all of the builder is made of: adding nodes, the operand stack, frame states and guards.
#include "optimizer/builder/method_builder.h"

#include "object/observer.h"
#include "optimizer/ir/evaluate.h"
#include "optimizer/ir/simplify.h"
#include "runtime/variables.h"

namespace ijen::ir {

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
      method_number_(broker_.note_parsed(method)),
      caller_(caller),
      incoming_(flow.blocks().size()) {}

void MethodBuilder::refuse(const char* why) {
  compilation_.refusal = why;
  path_.block = nullptr;
}

Node* MethodBuilder::append(Node* node) {
  if (!path_) return node;
  absorb_casts(graph_, *node, adder());
  path_.block->append(node);
  path_.facts.note(*node);
  follow_new_objects(*node);
  if (compilation_.trial_frequency) note_size(*node);
  return node;
}

Node* MethodBuilder::add(Node* node) {
  Node* simpler = simplify(graph_, node, adder());
  return simpler == node ? append(node) : simpler;
}

Node* MethodBuilder::select(Test test, Node* a, Node* b, Node* if_so, Node* if_not) {
  return add(graph_.make_test(Op::Select, if_so->type, test, {without_casts(a), without_casts(b), if_so, if_not}));
}

Node* MethodBuilder::as_boolean(Test test, Node* a, Node* b) {
  return select(test, a, b, graph_.int_constant(1), graph_.int_constant(0));
}

Node* MethodBuilder::narrow(Node* value, BasicType type) {
  if (type == BasicType::Boolean) return add(Op::And, Type::Int, {value, graph_.int_constant(1)});
  return truncates_int(type) ? add(graph_.make_narrow(value, type)) : value;
}

// Gives null for the second slot of a long or a double, and if the stack is empty.
Node* MethodBuilder::pop_slot() {
  if (std::ssize(path_.slots) <= local_count_) return nullptr;
  Node* value = path_.slots.back();
  path_.slots.pop_back();
  if (path_.slots.size() < slots_untouched_) {
    popped_.push_back(value);
    --slots_untouched_;
  }
  return value;
}

// It always gives a value of the type, so that the instruction can be finished even if the method is refused.
Node* MethodBuilder::pop(Type type) {
  if (is_wide(type)) pop_slot();
  Node* value = pop_slot();
  if (value != nullptr && value->type == type) return value;
  if (path_) refuse(kUnverifiable);
  return graph_.constant(type, 0);
}

void MethodBuilder::push(Node* value) {
  path_.slots.push_back(value);
  if (value != nullptr && is_wide(value->type)) path_.slots.push_back(nullptr);
}

void MethodBuilder::clear_dead_locals(Slots& slots, Bci bci) const {
  BytecodeFlow::Locals kept = flow_.live_at(bci);
  if (code_is_debuggable)
    for_each_visible_local(method_, bci, [&](FrameSlot local, BasicType /*type*/) { kept.set(local); });
  for (int local = 0; local < local_count_; ++local) {
    if (!kept[local]) slots[local] = nullptr;
  }
}

FrameState* MethodBuilder::make_state(Bci bci, Slots slots) {
  clear_dead_locals(slots, bci);
  for (Node*& value : slots) {
    if (value != nullptr) value = without_casts(value);
  }
  slots.insert(slots.end(), path_.locks.begin(), path_.locks.end());
  const auto lock_count = static_cast<uint16_t>(path_.locks.size());
  return graph_.new_state({&method_, bci, lock_count, caller_state_, graph_.copy<Node*>(slots), method_number_});
}

FrameState* MethodBuilder::state_before() {
  if (state_before_ == nullptr) {
    Slots slots(path_.slots.begin(), path_.slots.begin() + static_cast<ptrdiff_t>(slots_untouched_));
    slots.insert(slots.end(), popped_.rbegin(), popped_.rend());
    state_before_ = make_state(state_bci_, std::move(slots));
  }
  return state_before_;
}

Node* MethodBuilder::guard(Test test, Node* a, Node* b, DeoptReason reason) {
  if (!path_) return nullptr;
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  const std::optional<bool> outcome = path_.facts.decide(test, a, b);
  if (outcome == false) {
    deoptimize(reason);
    return nullptr;
  }
  if (outcome == true) {
    if (a->type != Type::Ref) note_saving(kCostOfTest);
    Node* earlier = path_.facts.proof_of_decision(a);
    return earlier != nullptr ? earlier : graph_.needless_proof();
  }
  Node* node = append(graph_.make_test(Op::Guard, Type::Proof, test, {a, b}));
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

}  // namespace ijen::ir
