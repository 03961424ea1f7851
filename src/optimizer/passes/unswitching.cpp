// Makes two loops of one that tests the same thing in every iteration, and tests it once before them.
//
//   for (...) { if (flag) A(); else B(); }     becomes     if (flag) for (...) A(); else for (...) B();
//
// The pass only copies the hottest such loop and adds the test in front, which is sound whichever way that goes. Value
// numbering then removes the test from both loops.
//
// Each value of the loop gets a second definition. The two meet in a phi at each exit. A use further on finds its value
// by going backward and making phis where ways meet, as in Braun and others' construction of SSA form.
#include <algorithm>
#include <map>

#include "optimizer/ir/substitution.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostNodesToUnswitch = 300;
constexpr double kFewestIterationsPerEntry = 4, kFewestIterationsPerCall = 2;
constexpr double kLeastShareTested = 0.3;  // Of the iterations.

bool is_worth_unswitching(const Loop& loop) {
  const double iterations = loop.header->frequency;
  return loop.is_innermost && iterations >= kFewestIterationsPerCall &&
         iterations >= kFewestIterationsPerEntry * loop.preheader().frequency &&
         loop.node_count() <= kMostNodesToUnswitch;
}

// Null if the loop is to stay as it is.
const Node* branch_to_unswitch(const Loop& loop) {
  if (!is_worth_unswitching(loop)) return nullptr;
  // Each exit gets a block of its own, but nothing may come between a call and its landing.
  if (std::ranges::any_of(loop.blocks, [](const Block* block) { return block->last().is(Op::Catch); })) return nullptr;
  for (const Block* block : loop.blocks) {
    const Node& last = block->last();
    const bool is_invariant = last.is(Op::Branch) && loop.is_invariant(last[0]) && loop.is_invariant(last[1]);
    const bool is_frequent = block->frequency >= kLeastShareTested * loop.header->frequency;
    if (is_invariant && is_frequent && !loop.is_left_from(*block)) return &last;
  }
  return nullptr;
}

// The original loop serves the branch's first side, and the copy its second.
class Unswitcher {
 public:
  Unswitcher(Graph& graph, const Loop& loop, const Node& branch)
      : graph_(graph),
        loop_(loop),
        branch_(branch),
        original_share_(share_of_side(0)),
        copy_share_(share_of_side(1)),
        copied_values_(graph) {}

  void run() {
    const std::vector<Block*> later(graph_.blocks.begin() + loop_.blocks.back()->id + 1, graph_.blocks.end());
    copy_blocks();
    connect_copies();
    branch_before_loops();
    for (Block* block : loop_.blocks) {
      for (size_t i = 0; i < block->successors.size(); ++i) {
        if (!loop_.contains(block->successors[i])) join_exits(*block, i);
      }
    }
    for (Block* block : later) {
      if (loop_.header->dominates(block)) repair_uses_in(*block);
    }
    for (Block* join : exit_joins_) repair_phis_after(*join);
    share_frequencies();
  }

 private:
  double share_of_side(size_t side) const {
    constexpr double kAgainstZero = 1e-9;
    const std::vector<Block*>& sides = branch_.block->successors;
    return (sides[side]->frequency + kAgainstZero) / (sides[0]->frequency + sides[1]->frequency + 2 * kAgainstZero);
  }

  void copy_blocks() {
    for (const Block* block : loop_.blocks) {
      Block* copy = graph_.new_block(block->frequency);
      copied_blocks_[block] = copy;
      block->for_each_node([&](const Node* node) {
        Node* copied = graph_.clone(*node);
        copy->append(copied);
        copied_values_.set(node, copied);
      });
    }
  }

  // This is a step of its own, since a phi uses values that are copied after it.
  void connect_copies() {
    auto counterpart = [this](Block* block) { return loop_.contains(block) ? copied_blocks_[block] : block; };
    for (const Block* block : loop_.blocks) {
      Block& copy = *copied_blocks_[block];
      copy.for_each_node([this](Node* node) { copied_values_.apply(*node); });
      for (Block* from : block->predecessors) copy.predecessors.push_back(counterpart(from));
      for (Block* to : block->successors) copy.successors.push_back(counterpart(to));
    }
  }

  void branch_before_loops() {
    Block& before = loop_.preheader();
    before.nodes.pop_back();
    before.append(graph_.clone(branch_));
    before.successors.clear();
    add_preheader(before, *loop_.header, original_share_);
    add_preheader(before, *copied_blocks_[loop_.header], copy_share_);
  }

  void add_preheader(Block& before, Block& header, double share) {
    Block& preheader = *graph_.new_block(before.frequency * share);
    preheader.take_loop_entry_from(before);
    add_edge(before, preheader);
    graph_.add_goto_in_place_of(preheader, header, before);
  }

  // Leads that exit of both loops to a new block, which goes on to where the exit went.
  void join_exits(Block& from, size_t successor) {
    Block& to = *from.successors[successor];
    Block& join = *graph_.new_block(std::min(from.frequency, to.frequency));
    graph_.add_goto_in_place_of(join, to, from);
    exit_joins_.push_back(&join);
    auto lead_to_join = [&](Block& leaving, double share) {
      Block& edge = *graph_.new_block(join.frequency * share);
      leaving.successors[successor] = &edge;
      edge.predecessors = {&leaving};
      graph_.add_goto(edge, join);
    };
    lead_to_join(from, original_share_);
    lead_to_join(*copied_blocks_[&from], copy_share_);
  }

  // What stands for a value throughout a block after the loops.
  Node* value_in(Block* block, Node* value) {
    if (loop_.is_invariant(value)) return value;
    while (block->predecessors.size() == 1) block = block->predecessors[0];
    if (const auto found = phis_.find({block, value}); found != phis_.end()) return found->second;

    // The phi is noted before its inputs are sought, since the search may come round to it.
    Node* phi = graph_.make(Op::Phi, value->type, std::vector<Node*>(block->predecessors.size(), value));
    phi->known = value->known;
    block->append(phi);
    phis_[{block, value}] = phi;
    if (std::ranges::find(exit_joins_, block) != exit_joins_.end()) {
      phi->inputs[1] = copied_values_.of(value);
    } else {
      for (size_t i = 0; i < phi->inputs.size(); ++i) phi->inputs[i] = value_in(block->predecessors[i], value);
    }
    return phi;
  }

  void repair_uses_in(Block& block) {
    Substitution repairs(graph_);
    auto find_repair = [&](Node* value) {
      if (!loop_.is_invariant(value)) repairs.set(value, value_in(&block, value));
    };
    for (Node* node : block.nodes) {
      node->for_each_operand(find_repair);
      node->for_each_state_value(find_repair);
    }
    block.for_each_loop_entry_value(find_repair);
    repairs.apply(block);
    repair_phis_after(block);
  }

  void repair_phis_after(Block& block) {
    for (const Block* next : block.successors) {
      const size_t way = next->index_of_predecessor(&block);
      const std::vector<Node*> phis = next->phis;  // value_in() may add more, which are right already.
      for (Node* phi : phis) phi->inputs[way] = value_in(&block, phi->input(way));
    }
  }

  // The side that a loop serves keeps its frequency, since all of its runs are in that loop.
  void share_frequencies() {
    const std::vector<Block*>& sides = branch_.block->successors;
    for (Block* block : loop_.blocks) {
      if (!sides[0]->dominates(block)) block->frequency *= original_share_;
      if (!sides[1]->dominates(block)) copied_blocks_[block]->frequency *= copy_share_;
    }
  }

  Graph& graph_;
  const Loop& loop_;
  const Node& branch_;
  const double original_share_;
  const double copy_share_;
  Substitution copied_values_;
  std::unordered_map<const Block*, Block*> copied_blocks_;
  std::vector<Block*> exit_joins_;
  std::map<std::pair<const Block*, const Node*>, Node*> phis_;  // By their block and the loop's value.
};

}  // namespace

bool unswitch_loop(Graph& graph) {
  const Loop* hottest = nullptr;
  const Node* its_branch = nullptr;
  for (const Loop& loop : graph.loops) {
    if (hottest != nullptr && loop.header->frequency <= hottest->header->frequency) continue;
    if (const Node* branch = branch_to_unswitch(loop)) {
      hottest = &loop;
      its_branch = branch;
    }
  }
  if (hottest == nullptr) return false;
  Unswitcher(graph, *hottest, *its_branch).run();
  graph.analyze();
  return true;
}

}  // namespace ijen::ir
