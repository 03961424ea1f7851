// Gives one way into a merge its own copy of what follows, if what is known on that way makes the copy cheaper.
//
//   p = flag ? new Point(a) : null;     becomes     if (flag) { p = new Point(a); if (p != null) use(p.x); }
//   if (p != null) use(p.x);                        else { p = null; if (p != null) use(p.x); }
//
// Value numbering then decides the tests, and escape analysis removes the object. Sound because each path runs the same
// nodes as before.
#include <algorithm>
#include <map>
#include <set>

#include "optimizer/escape/allocations.h"
#include "optimizer/ir/cloner.h"
#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/ir/uses.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// In instructions. A branch may also be mispredicted.
constexpr double kSavedByGuard = 2, kSavedByBranch = 6, kSavedByObject = 24;
// Each node that is copied must save this share of the code's time.
constexpr double kLeastShareSaved = 1e-4;
constexpr size_t kLongestSearch = 40, kLargestRegion = 200;
// Each costs a walk over the graph.
constexpr size_t kMostCopies = 40;

struct Opportunity {
  Block* predecessor;
  std::map<Block*, const Node*> last_needed;  // The blocks to copy, each with the last node that gains, or null.
  double saved = 0;
  size_t size = 0;

  double worth() const { return saved * predecessor->frequency / static_cast<double>(size + 1); }
};

size_t position_of(const Node& node) { return std::ranges::find(node.block->nodes, &node) - node.block->nodes.begin(); }

// One way into a merge.
class Way {
 public:
  Way(Block& merge, size_t number) : merge_(merge), number_(number), predecessor_(*merge.predecessors[number]) {}

  Opportunity to_decide_tests() const {
    Opportunity found{&predecessor_, {}};
    for (const Node* node : std::span(merge_.nodes).first(std::min(merge_.nodes.size(), kLongestSearch))) {
      if (!node->is(Op::Guard) && !node->is(Op::Branch)) continue;
      if (!is_decided_by_values(*node) && !was_made_before(*node)) continue;
      found.saved += node->is(Op::Branch) ? kSavedByBranch : kSavedByGuard;
      found.last_needed[&merge_] = node;
      found.size = position_of(*node);
    }
    return found;
  }

  // The copy must reach to the phi's last use, or the object would only meet the others in another phi.
  Opportunity to_remove_object(const Node& phi, const UseIndex& uses) const {
    Opportunity found{&predecessor_, {{&merge_, nullptr}}};
    const Node& object = *without_casts(phi[number_]);
    if (!may_become_virtual(object) || !stays_local(object, phi, uses)) return found;
    if (!add_uses(phi, uses, found) || !add_blocks_between(found)) return found;
    found.saved = kSavedByObject;
    return found;
  }

 private:
  Node* value_of(Node* node) const {
    Node* value = without_casts(node);
    return value->is(Op::Phi) && value->block == &merge_ ? without_casts(value->input(number_)) : value;
  }

  bool is_decided_by_values(const Node& test) const {
    if (!test[0]->is_class_load()) return Facts().decide(test.test, value_of(test[0]), value_of(test[1])).has_value();
    Node class_load = *test[0];
    Node* object = value_of(class_load[0]);
    class_load.inputs = {&object, 1};
    return Facts().decide(test.test, &class_load, test[1]).has_value();
  }

  // By a branch that leads to this way and not to all.
  bool was_made_before(const Node& test) const {
    for (const Block* block = &predecessor_; block != merge_.dominator; block = block->dominator) {
      if (block->predecessors.size() != 1) continue;
      const Node& earlier = block->dominator->last();
      if (!earlier.is(Op::Branch) || earlier[0] != value_of(test[0]) || earlier[1] != value_of(test[1])) continue;
      const Relation relation = earlier.test.relation;
      if (test.test.relation == relation || test.test.relation == negated(relation)) return true;
    }
    return false;
  }

  static bool lets_escape(const Use& use) {
    const Node& user = *use.user;
    if (use.kind != Use::Kind::Input || user.is(Op::Publish) || user.is(Op::Cast)) return false;
    if (user.is_test()) return use.input > 1;
    const bool is_simple_access = user.is_field_access() || (user.is_element_access() && user[1]->is_constant());
    return !is_simple_access || use.input != 0;
  }

  static bool stays_local(const Node& object, const Node& phi, const UseIndex& uses) {
    return std::ranges::none_of(uses.of(&object), [&](const Use& use) { return use.user != &phi && lets_escape(use); });
  }

  // False if the object would usually escape all the same.
  bool add_uses(const Node& value, const UseIndex& uses, Opportunity& found) const {
    constexpr double kRare = 0.1;
    for (const Use& use : uses.of(&value)) {
      if (use.user->is(Op::Phi) || (lets_escape(use) && use.block->frequency > kRare * merge_.frequency)) return false;
      if (use.user->is(Op::Cast) && !add_uses(*use.user, uses, found)) return false;
      const Node*& last = found.last_needed[use.block];
      if (last == nullptr || comes_before(*last, *use.user)) last = use.user;
    }
    return true;
  }

  // False if they are too many, or have a loop.
  bool add_blocks_between(Opportunity& found) const {
    std::vector<Block*> pending;
    for (const auto& [block, last] : found.last_needed) pending.push_back(block);
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      if (block == &merge_) continue;
      if (block->is_loop_header() || found.last_needed.size() > kLargestRegion) return false;
      for (Block* before : block->predecessors) {
        if (!found.last_needed.contains(before)) pending.push_back(before);
        found.last_needed[before] = &before->last();
      }
    }
    for (const auto& [block, last] : found.last_needed) found.size += last != nullptr ? position_of(*last) + 1 : 0;
    return found.size <= kLargestRegion;
  }

  Block& merge_;
  size_t number_;
  Block& predecessor_;
};

double work_of(const Graph& graph) {
  double work = 0;
  for (const Block* block : graph.blocks) work += block->frequency * static_cast<double>(block->nodes.size());
  return work;
}

// The best is first.
std::vector<Opportunity> find_opportunities(const Graph& graph) {
  const double least_worth = kLeastShareSaved * work_of(graph);
  std::optional<UseIndex> uses;
  std::vector<Opportunity> all;
  auto consider = [&](Opportunity one) {
    if (one.saved != 0 && one.worth() >= least_worth) all.push_back(std::move(one));
  };
  for (Block* merge : graph.blocks) {
    if (merge->predecessors.size() < 2 || merge->is_loop_header()) continue;
    for (size_t number = 0; number < merge->predecessors.size(); ++number) {
      const Block& from = *merge->predecessors[number];
      if (!from.last().is(Op::Goto) || from.frequency * kSavedByObject < least_worth) continue;
      const Way way(*merge, number);
      consider(way.to_decide_tests());
      for (const Node* phi : merge->phis) {
        if (!may_become_virtual(*without_casts(phi->input(number)))) continue;
        if (!uses) uses.emplace(graph);
        consider(way.to_remove_object(*phi, *uses));
      }
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Opportunity::worth);
  return all;
}

// The rest goes to a new block, and is not copied. That keeps one increment for a loop's counter.
void split_after(Graph& graph, Block& block, const Node* last) {
  const size_t kept = last != nullptr ? position_of(*last) + 1 : 0;
  const bool is_call_with_landing = block.last().is(Op::Catch) && kept + 1 == block.nodes.size();
  if (kept == block.nodes.size() || is_call_with_landing) return;
  Block& rest = *graph.new_block(block.frequency);
  for (Node* node : std::span(block.nodes).subspan(kept)) rest.append(node);
  block.nodes.resize(kept);
  rest.take_loop_entry_from(block);
  rest.successors = std::exchange(block.successors, {});
  for (Block* successor : rest.successors) std::ranges::replace(successor->predecessors, &block, &rest);
  graph.add_goto(block, rest);
}

void take(Graph& graph, const Opportunity& opportunity) {
  std::vector<Block*> region;
  for (const auto& [block, last] : opportunity.last_needed) region.push_back(block);
  std::ranges::sort(region, {}, &Block::id);
  for (Block* block : region) split_after(graph, *block, opportunity.last_needed.at(block));
  graph.analyze();
  std::ranges::sort(region, {}, &Block::id);
  duplicate_for(graph, *opportunity.predecessor, region);
}

}  // namespace

bool duplicate_merges(Graph& graph) {
  if (!graph.is_thorough) return false;
  size_t copies = 0;
  std::set<const Block*> changed;
  for (const Opportunity& opportunity : find_opportunities(graph)) {
    auto has_changed = [&](const auto& row) { return changed.contains(row.first); };
    if (changed.contains(opportunity.predecessor) || std::ranges::any_of(opportunity.last_needed, has_changed))
      continue;
    changed.insert(opportunity.predecessor);
    for (const auto& [block, last] : opportunity.last_needed) changed.insert(block);
    take(graph, opportunity);
    ++copies;
    if (copies == kMostCopies) break;
  }
  return copies != 0;
}

}  // namespace ijen::ir
