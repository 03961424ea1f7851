// Splitting a path at a test, and merging paths again. A merge is where SSA form gets its phis.
#include <algorithm>

#include "optimizer/builder/method_builder.h"
#include "optimizer/ir/evaluate.h"

namespace ijen::ir {
namespace {

// Of references, at least one of which is not the constant null.
KnownType common_type(std::span<Node* const> values, FunctionRef<KnownType(size_t)> type_at) {
  std::optional<KnownType> common;
  bool may_be_null = false;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i]->is_constant()) {
      may_be_null = true;
    } else {
      const KnownType type = type_at(i);
      common = either(common.value_or(type), type);
    }
  }
  if (may_be_null) common->non_null = false;
  return *common;
}

// A phi's own type is what its inputs' definitions show. What the paths have learned beyond that is a fact.
void find_type_of_phi(Node& phi, std::span<const Path> paths, Facts& merged, MergeProof& merge_proof) {
  phi.known = common_type(phi.inputs, [&](size_t i) { return phi[i]->known; });
  const KnownType learned = common_type(phi.inputs, [&](size_t i) { return paths[i].facts.type_of(phi[i]); });
  if (learned != phi.known) merged.learn_type(&phi, learned, merge_proof());
}

}  // namespace

Path MethodBuilder::split(Test test, Node* a, Node* b, double probability) {
  if (!path_) return {};
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  Path taken = path_;
  if (const std::optional<bool> holds = path_.facts.decide(test, a, b)) {
    note_saving(kCostOfTest);
    Path& impossible = *holds ? path_ : taken;
    impossible.block = nullptr;
    return taken;
  }
  Block& from = *path_.block;
  append(graph_.make_test(Op::Branch, Type::Void, test, {a, b}));
  taken.block = graph_.new_block(from.frequency * probability);
  path_.block = graph_.new_block(from.frequency * (1 - probability));
  add_edge(from, *taken.block);
  add_edge(from, *path_.block);
  const bool shows_type = b->is_constant() && (a->type == Type::Ref || a->is_class_load());
  if (shows_type) {
    note_passed(taken, test, a, b);
    note_passed(path_, !test, a, b);
  }
  return taken;
}

void MethodBuilder::note_passed(Path& path, Test test, Node* a, Node* b) {
  Node* proof = graph_.make_test(Op::Passed, Type::Proof, test, {a, b});
  path.block->append(proof);
  path.facts.learn(*proof);
}

void MethodBuilder::set_aside(std::vector<Path>& paths) {
  if (path_) paths.push_back(path_);
  path_.block = nullptr;
}

// Gives what a slot holds after a merge. That is null if the paths disagree on its type, which makes it dead.
Node* MethodBuilder::merge_values(Block& block, std::span<Node* const> inputs) {
  Node* first = inputs[0];
  if (std::ranges::all_of(inputs, [&](const Node* input) { return input == first; })) return first;
  if (std::ranges::any_of(inputs, [&](const Node* input) { return input == nullptr || input->type != first->type; }))
    return nullptr;

  // Casts of one reference get no phi, which would hide that it is the same object.
  Node* reference = without_casts(first);
  if (std::ranges::all_of(inputs, [&](Node* input) { return without_casts(input) == reference; })) {
    // The verifier gives a merge no better type than any of its inputs has.
    const bool is_ever_uncast = std::ranges::find(inputs, reference) != inputs.end();
    return is_ever_uncast ? reference : merge_casts(graph_, block, inputs);
  }
  Node* phi = graph_.make(Op::Phi, first->type, inputs);
  block.append(phi);
  follow_new_objects(*phi);
  return phi;
}

void MethodBuilder::merge(std::vector<Path>& paths) {
  std::erase_if(paths, [](const Path& path) { return !path; });
  path_.block = nullptr;
  if (paths.empty()) return;
  if (paths.size() == 1) {
    path_ = std::move(paths[0]);
    paths.clear();
    return;
  }

  Path merged = paths[0];
  merged.block = graph_.new_block(0);
  MergeProof merge_proof(graph_, *merged.block);
  for (const Path& path : paths) {
    if (path.slots.size() != merged.slots.size() || path.locks != merged.locks) return refuse(kUnbalanced);
    graph_.add_goto(*path.block, *merged.block);
    merged.block->frequency += path.block->frequency;
  }
  for (const Path& other : std::span(paths).subspan(1)) merged.facts.intersect(other.facts, merge_proof);

  Slots inputs;
  for (size_t slot = 0; slot < merged.slots.size(); ++slot) {
    inputs.clear();
    for (const Path& path : paths) inputs.push_back(path.slots[slot]);
    Node* value = merge_values(*merged.block, inputs);
    const bool is_new_phi = value != nullptr && value->is(Op::Phi) && value->block == merged.block;
    if (is_new_phi && value->type == Type::Ref) find_type_of_phi(*value, paths, merged.facts, merge_proof);
    merged.slots[slot] = value;
  }
  path_ = std::move(merged);
  paths.clear();
}

void MethodBuilder::merge_answers(std::vector<Path>& yes, std::vector<Path>& no) {
  for (Path& path : no) path.slots.push_back(graph_.int_constant(0));
  for (Path& path : yes) path.slots.push_back(graph_.int_constant(1));
  std::vector<Path> all = std::move(no);
  std::ranges::move(yes, std::back_inserter(all));
  merge(all);
}

}  // namespace ijen::ir
