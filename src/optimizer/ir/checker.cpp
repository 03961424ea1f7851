// Each function named check_... gives the rule that is broken, or null.
#include "optimizer/ir/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "optimizer/ir/lanes.h"
#include "optimizer/ir/proofs.h"

namespace ijen::ir {
namespace {

const char* check_shape(const Block& block) {
  if (block.nodes.empty() || block.last().effect() != Effect::Ends) return "does not end";
  for (const Block* successor : block.successors) {
    if (std::ranges::count(successor->predecessors, &block) != 1) return "has a one-sided or a double edge";
    const bool goes_back = successor->id <= block.id;
    if (goes_back && (!successor->is_loop_header() || !successor->dominates(&block)))
      return "goes back to no loop header";
  }
  if (block.is_loop_header() && !block.loop->preheader().last().is(Op::Goto)) return "has no preheader";
  const size_t size = block.nodes.size();
  if (block.last().is(Op::Catch) && (size < 2 || !block.nodes[size - 2]->is(Op::Call))) return "catches no call";
  return nullptr;
}

bool takes_its_own_type(Op op) {
  return is_commutative(op) || op == Op::Sub || op == Op::Div || op == Op::Rem || op == Op::Phi;
}

const char* check_types(const Node& node) {
  auto has_other_type = [&](const Node* input) {
    return input->type != node.type || (node.type == Type::Vector && shape_of(input).size() != shape_of(&node).size());
  };
  if (takes_its_own_type(node.op) && std::ranges::any_of(node.inputs, has_other_type)) return "mixes types";
  const bool compares = node.is_test() || node.is(Op::Compare);
  if (compares && node[0]->type != node[1]->type) return "compares different types";
  return nullptr;
}

const char* check_order(const Node& node) {
  const bool needs_order = node.is(Op::Fence) || node.is_atomic_update();
  if (node.order == MemoryOrder::Plain) return needs_order ? "has no memory order" : nullptr;
  const bool may_have_order = needs_order || (node.is_load_or_store() && node.alias != alias::kImmutable);
  const bool is_backward = (node.is(Op::Load) && node.order == MemoryOrder::Release) ||
                           (node.is(Op::Store) && node.order == MemoryOrder::Acquire);
  return !may_have_order || is_backward ? "has a memory order that makes no sense for it" : nullptr;
}

bool is_proof(const Node* proof) { return proof != nullptr && proof->type == Type::Proof; }

// Whether `value` is `original`, or merges only that. Unswitching leaves such phis for the removal of dead code.
bool is_same_value(Node* value, const Node* original, std::vector<const Node*>& seen_phis) {
  value = without_casts(value);
  if (value == original || std::ranges::find(seen_phis, value) != seen_phis.end()) return true;
  if (!value->is(Op::Phi)) return false;
  seen_phis.push_back(value);
  return std::ranges::all_of(value->inputs, [&](Node* input) { return is_same_value(input, original, seen_phis); });
}

// Whether the proof comes from a test of the object or of its class. One that stands for many tests is taken on trust.
bool proves_not_null(const Node* proof, Node* object) {
  if (!is_proof(proof)) return false;
  if (proof->is(Op::Both)) return proves_not_null(proof->input(0), object) || proves_not_null(proof->input(1), object);
  if (!proof->is_test()) return proof->is(Op::Phi) || proof->is(Op::Reached);
  Node* tested = proof->input(0);
  if (tested->is_class_load()) tested = tested->input(0);
  std::vector<const Node*> seen_phis;
  return is_same_value(object, without_casts(tested), seen_phis);
}

// Duplication may decide a phi's test on each of its ways apart.
bool is_known_not_null(const Node* proof, Node* object, std::vector<const Node*>& seen_phis) {
  object = without_casts(object);
  if (object->known.non_null || proves_not_null(proof, object)) return true;
  if (!object->is(Op::Phi)) return false;
  if (std::ranges::find(seen_phis, object) != seen_phis.end()) return true;
  seen_phis.push_back(object);
  return std::ranges::all_of(object->inputs, [&](Node* input) { return is_known_not_null(proof, input, seen_phis); });
}

// Such a guard tests a class against the class of an array's elements.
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
  if (load.proofs.typed != nullptr && !load.proofs.typed->is_constant()) return false;
  const Class* declared = object.known.klass;
  if (declared == nullptr) return object.known.is_opaque;
  return needs_array ? !declared->is_array() : !declared->is_subtype_of(*load.holder);
}

// A test of numbers may have been rewritten, or decided by ranges, so any proof will do for a divisor or an index.
const char* check_proofs(const Node& node) {
  if (checks_array_store(node) && node.proofs.typed == nullptr) return "has no proof that it stores in an array";
  if (needs_divisor_proof(node) && !node[1]->is_constant() && !is_proof(node.proofs.defined))
    return "has no proof that its divisor is not zero";
  if (node.is(Op::Cast) && node.proofs.typed == nullptr) return "has no proof of its type";
  if (!needs_object_proof(node)) return nullptr;

  std::vector<const Node*> seen_phis;
  if (!is_known_not_null(node.proofs.defined, node[0], seen_phis)) return "has no proof that its object is not null";
  if (may_have_wrong_type(node)) return "has no proof of its object's type";
  if (node.addressing == Addressing::Element && !is_proof(node.proofs.in_bounds))
    return "has no proof that its index is in bounds";
  return nullptr;
}

// A walk of the dominator tree numbers a block and all that it dominates in one run. So a test takes no climb of the
// tree, which counts here, where there is one for every use.
struct Dominated {
  uint32_t first = 0;  // The block's own number.
  uint32_t count = 0;

  bool includes(Dominated other) const { return other.first - first < count; }
};

// By the block's id. Each block comes after its dominator.
std::vector<Dominated> number_dominator_tree(const std::vector<Block*>& blocks) {
  std::vector<Dominated> runs(blocks.size(), {.count = 1});
  for (size_t id = blocks.size() - 1; id > 0; --id) runs[blocks[id]->dominator->id].count += runs[id].count;
  std::vector<uint32_t> numbers_taken(blocks.size(), 1);
  for (size_t id = 1; id < blocks.size(); ++id) {
    const uint32_t dominator = blocks[id]->dominator->id;
    runs[id].first = runs[dominator].first + numbers_taken[dominator];
    numbers_taken[dominator] += runs[id].count;
  }
  return runs;
}

bool is_analyzed(const Block& block, const std::vector<Block*>& blocks) {
  auto is_in_place = [&](const Block& one) { return one.id < blocks.size() && blocks[one.id] == &one; };
  if (!is_in_place(block)) return false;
  return block.id == 0 ||
         (block.dominator != nullptr && block.dominator->id < block.id && is_in_place(*block.dominator));
}

class Checker {
 public:
  explicit Checker(const Graph& graph) : graph_(graph), scopes_(graph.node_count()) {}

  std::string run() {
    for (const Block* block : graph_.blocks) {
      if (!is_analyzed(*block, graph_.blocks)) return fmt::format("b{} is out of order", block->id);
    }
    dominated_ = number_dominator_tree(graph_.blocks);
    for (const Block* block : graph_.blocks) {
      if (const char* fault = check_shape(*block)) return fmt::format("b{} {}", block->id, fault);
      for (const Node* phi : block->phis) scopes_[phi->id] = dominated_[block->id];
      for (Node* node : block->nodes) {
        if (const char* fault = check_node(*node, *block))
          return fmt::format("%{} in b{} {}", node->id, block->id, fault);
        scopes_[node->id] = dominated_[block->id];
      }
    }
    // Phis come last, since those of a loop use values that are defined after them.
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) {
        if (!is_sound_phi(*phi, *block)) return fmt::format("%{} in b{} is a bad phi", phi->id, block->id);
      }
    }
    return {};
  }

 private:
  bool reaches(const Node* value, const Block& user) const {
    if (value->replacement != nullptr) return false;
    return value->effect() == Effect::Floats || scopes_[value->id].includes(dominated_[user.id]);
  }

  const char* check_node(Node& node, const Block& block) const {
    if (node.block != &block) return "is in the wrong block";
    if (const char* fault = check_operands(node)) return fault;
    if (const char* fault = check_state(node)) return fault;
    if (const char* fault = check_types(node)) return fault;
    if (const char* fault = check_order(node)) return fault;
    return graph_.has_proofs ? check_proofs(node) : nullptr;
  }

  const char* check_operands(Node& node) const {
    const char* fault = nullptr;
    node.for_each_operand([&](const Node* operand) {
      if (reaches(operand, *node.block) && !operand->is(Op::VirtualObject)) return;
      fault = is_proof(operand) ? "comes before its proof" : "has an input that does not reach it";
    });
    return fault;
  }

  const char* check_state(const Node& node) const {
    const char* fault = nullptr;
    node.for_each_state_value([&](const Node* value) {
      auto describes_it = [&](const Node* virtual_state) { return virtual_state->input(0) == value; };
      const bool is_undescribed =
          value->is(Op::VirtualObject) && std::ranges::none_of(node.virtual_states, describes_it);
      if (!reaches(value, *node.block) || is_undescribed) fault = "has a state with a value that does not reach it";
    });
    return fault;
  }

  bool is_sound_phi(const Node& phi, const Block& block) const {
    if (phi.block != &block || phi.inputs.size() != block.predecessors.size()) return false;
    if (check_types(phi) != nullptr) return false;
    for (size_t i = 0; i < phi.inputs.size(); ++i) {
      const Block& predecessor = *block.predecessors[i];
      if (!is_analyzed(predecessor, graph_.blocks) || !reaches(phi[i], predecessor)) return false;
    }
    return true;
  }

  const Graph& graph_;
  std::vector<Dominated> dominated_;  // By the block's id.
  std::vector<Dominated> scopes_;     // By the node's id: where it may be used. Empty until the walk has passed it.
};

}  // namespace

std::string check(const Graph& graph) { return Checker(graph).run(); }

}  // namespace ijen::ir
