// The rules that every pass must leave standing.
#include <fmt/core.h>

#include <algorithm>

#include "optimizer/ir/checker.h"
#include "optimizer/ir/proofs.h"

namespace ijen::ir {
namespace {

const char* check_shape(const Block& block) {
  if (block.nodes.empty() || block.last().effect() != Effect::Ends) return "does not end";
  for (const Block* successor : block.successors) {
    if (std::count(successor->predecessors.begin(), successor->predecessors.end(), &block) != 1)
      return "has a one-sided or a double edge";
    if (successor->id <= block.id && (!successor->is_loop_header() || !successor->dominates(&block)))
      return "goes back to no loop header";
  }
  if (block.is_loop_header() && !block.loop->preheader().last().is(Op::Goto)) return "has no preheader";
  if (block.last().is(Op::Catch) && (block.nodes.size() < 2 || !block.nodes.end()[-2]->is(Op::Call)))
    return "catches no call";
  return nullptr;
}

const char* check_types(const Node& node) {
  const bool same_as_result =
      (node.op >= Op::Add && node.op <= Op::Xor) || node.is(Op::Phi) || node.is(Op::Min) || node.is(Op::Max);
  if (same_as_result && std::any_of(node.inputs.begin(), node.inputs.end(),
                                    [&](const Node* input) { return input->type != node.type; })) {
    return "mixes types";
  }
  const bool compares = node.is_test() || node.is(Op::Compare);
  return compares && node[0]->type != node[1]->type ? "compares different types" : nullptr;
}

// Whether the proof comes from a test that `is_fit`. What stands for many ways or tests is taken on trust.
bool rests_on(const Node* proof, FunctionRef<bool(const Node& test)> is_fit) {
  if (proof == nullptr || proof->type != Type::Proof) return false;
  if (proof->is(Op::Both)) return rests_on((*proof)[0], is_fit) || rests_on((*proof)[1], is_fit);
  return proof->is_test() ? is_fit(*proof) : proof->is(Op::Phi) || proof->is(Op::Reached);
}

bool is_known_not_null(const Node& load) {
  Node* object = without_casts(load[0]);
  return object->known.non_null || rests_on(load.proofs.defined, [&](const Node& test) {
           return without_casts(test[0]->is_class_load() ? (*test[0])[0] : test[0]) == object;
         });
}

// A test of numbers may have been rewritten, or decided by ranges, so any proof passes for it.
bool is_proof(const Node* proof) { return proof != nullptr && proof->type == Type::Proof; }

bool checks_array_store(const Node& node) {
  return node.is(Op::Guard) && node.test.relation == Relation::Subtype && node[1]->is(Op::Load) &&
         node[1]->addressing == Addressing::Metadata;
}

// The graph does not record the verifier's type for every value, so this refuses only what a declaration rules out.
bool may_have_wrong_type(const Node& load) {
  const bool needs_array = load.is_length_load() || load.addressing == Addressing::Element;
  const Node& object = *load[0];
  if (!needs_array && load.holder == nullptr) return false;
  if (object.is(Op::Cast) || object.is(Op::Phi) || object.is(Op::Select) || object.known.exact) return false;
  if (load.proofs.typed != nullptr && !load.proofs.typed->is(Op::Constant)) return false;
  const Class* declared = object.known.klass;
  if (declared == nullptr) return object.known.is_opaque;
  return needs_array ? !declared->is_array() : !declared->is_subtype_of(*load.holder);
}

const char* check_proofs(const Node& node) {
  if (checks_array_store(node) && node.proofs.typed == nullptr) return "has no proof that it stores in an array";
  if (needs_divisor_proof(node) && !node[1]->is(Op::Constant) && !is_proof(node.proofs.defined))
    return "has no proof that its divisor is not zero";
  if (node.is(Op::Cast) && node.proofs.typed == nullptr) return "has no proof of its type";
  if (!needs_object_proof(node)) return nullptr;
  if (!is_known_not_null(node)) return "has no proof that its object is not null";
  if (may_have_wrong_type(node)) return "has no proof of its object's type";
  if (node.addressing == Addressing::Element && !is_proof(node.proofs.in_bounds))
    return "has no proof that its index is in bounds";
  return nullptr;
}

}  // namespace

std::string check(const Graph& graph) {
  std::vector<bool> defined(graph.node_count());
  auto reaches = [&](const Node* value, const Block* user) {
    if (value->replacement != nullptr) return false;
    return value->effect() == Effect::Floats || (defined[value->id] && value->block->dominates(user));
  };
  for (const Block* block : graph.blocks) {
    if (const char* fault = check_shape(*block)) return fmt::format("b{} {}", block->id, fault);
    for (const Node* phi : block->phis) defined[phi->id] = true;
    for (Node* node : block->nodes) {
      const char* fault = node->block != block ? "is in the wrong block" : check_types(*node);
      if (fault == nullptr && graph.has_proofs) fault = check_proofs(*node);
      node->for_each_operand([&](const Node* operand) {
        if (reaches(operand, block) && !operand->is(Op::VirtualObject)) return;
        fault = operand->type == Type::Proof ? "comes before its proof" : "has an input that does not reach it";
      });
      node->for_each_state_value([&](const Node* value) {
        const bool described = std::any_of(node->virtual_states.begin(), node->virtual_states.end(),
                                           [&](const Node* virtual_state) { return (*virtual_state)[0] == value; });
        if (!reaches(value, block) || (value->is(Op::VirtualObject) && !described))
          fault = "has a state with a value that does not reach it";
      });
      if (fault != nullptr) return fmt::format("%{} in b{} {}", node->id, block->id, fault);
      defined[node->id] = true;
    }
  }
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      bool is_sound = phi->inputs.size() == block->predecessors.size() && check_types(*phi) == nullptr;
      for (size_t i = 0; is_sound && i < phi->inputs.size(); ++i) is_sound = reaches((*phi)[i], block->predecessors[i]);
      if (!is_sound) return fmt::format("%{} in b{} is a bad phi", phi->id, block->id);
    }
  }
  return {};
}

}  // namespace ijen::ir
