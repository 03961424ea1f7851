// Makes two loops of one that tests the same thing in every round, and tests it once before them.
//
// Each value of the loop then has two definitions. They meet at each exit, and a use further on finds its own by going
// backward and making phis where ways meet, as in Braun and others' construction of SSA form.
#include <algorithm>
#include <map>

#include "optimizer/ir/substitution.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostNodesToUnswitch = 300;
constexpr int kMostUnswitchings = 6;
// Rounds for each entry of the loop, and for each call of the method; and the share of rounds that make the test.
constexpr double kFewestRoundsForEntry = 4, kFewestRoundsForCall = 2, kLeastShareTested = 0.3;

const Node* find_invariant_branch(const Loop& loop) {
  const double rounds = loop.header->frequency;
  if (!loop.is_innermost || rounds < kFewestRoundsForCall ||
      rounds < kFewestRoundsForEntry * loop.preheader().frequency)
    return nullptr;
  size_t size = 0;
  const Node* found = nullptr;
  for (const Block* block : loop.blocks) {
    size += block->nodes.size();
    const Node& last = block->last();
    if (last.is(Op::Catch)) return nullptr;  // Nothing may come between a call and its landing.
    const bool stays = std::all_of(block->successors.begin(), block->successors.end(),
                                   [&](const Block* next) { return loop.contains(next); });
    const bool is_invariant = last.is(Op::Branch) && loop.is_invariant(last[0]) && loop.is_invariant(last[1]);
    if (found == nullptr && stays && is_invariant && block->frequency >= kLeastShareTested * rounds) found = &last;
  }
  return size <= kMostNodesToUnswitch ? found : nullptr;
}

class Unswitcher {
 public:
  Unswitcher(Graph& graph, const Loop& loop, const Node& branch)
      : graph_(graph), loop_(loop), branch_(branch), copies_(graph) {}

  void run() {
    const std::vector<Block*> later(graph_.blocks.begin() + loop_.blocks.back()->id + 1, graph_.blocks.end());
    copy_blocks();
    choose_before();
    for (Block* block : loop_.blocks) {
      for (size_t i = 0; i < block->successors.size(); ++i) {
        if (!loop_.contains(block->successors[i])) join_exits(*block, i);
      }
    }
    for (Block* block : later) {
      if (loop_.header->dominates(block)) repair_uses_in(*block);
    }
    for (Block* join : joins_) repair_phis_after(*join);
    share_frequencies();
  }

 private:
  Block* block_with_goto(double frequency) {
    Block* block = graph_.new_block(frequency);
    block->append(graph_.make(Op::Goto, Type::Void));
    return block;
  }

  void copy_blocks() {
    for (const Block* block : loop_.blocks) {
      Block* copy = blocks_[block] = graph_.new_block(block->frequency);
      for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
        for (const Node* node : *list) {
          Node* other = graph_.clone(*node);
          copy->append(other);
          copies_.set(node, other);
        }
      }
    }
    for (const Block* block : loop_.blocks) {
      Block& copy = *blocks_[block];
      for (const std::vector<Node*>* list : {&copy.phis, &copy.nodes})
        std::for_each(list->begin(), list->end(), [&](Node* node) { copies_.apply(*node); });
      for (Block* from : block->predecessors) copy.predecessors.push_back(loop_.contains(from) ? blocks_[from] : from);
      for (Block* to : block->successors) copy.successors.push_back(loop_.contains(to) ? blocks_[to] : to);
    }
  }

  double share_of(size_t side) const {
    const std::vector<Block*>& sides = branch_.block->successors;
    return (sides[side]->frequency + 1e-9) / (sides[0]->frequency + sides[1]->frequency + 2e-9);
  }

  // Value numbering then removes the test from each loop.
  void choose_before() {
    Block& before = loop_.preheader();
    before.nodes.pop_back();
    before.append(graph_.clone(branch_));
    before.successors.clear();
    for (Block* header : {loop_.header, blocks_[loop_.header]}) {
      Block* preheader = block_with_goto(before.frequency * share_of(before.successors.size()));
      preheader->loop_entry_state = before.loop_entry_state;
      preheader->loop_entry_virtual_states = before.loop_entry_virtual_states;
      add_edge(before, *preheader);
      preheader->successors = {header};
      header->predecessors[0] = preheader;
    }
  }

  void join_exits(Block& from, size_t number) {
    Block& to = *from.successors[number];
    Block* join = joins_.emplace_back(block_with_goto(std::min(from.frequency, to.frequency)));
    join->successors = {&to};
    to.predecessors[to.index_of_predecessor(&from)] = join;
    for (Block* leaving : {&from, blocks_[&from]}) {
      Block* edge = leaving->successors[number] =
          block_with_goto(join->frequency * share_of(join->predecessors.size()));
      edge->predecessors = {leaving};
      add_edge(*edge, *join);
    }
  }

  // What stands for a value throughout a block outside the loops.
  Node* value_in(Block* block, Node* value) {
    if (value->block == nullptr || !loop_.contains(value->block)) return value;
    while (block->predecessors.size() == 1) block = block->predecessors[0];
    Node*& known = phis_[{block, value}];
    if (known != nullptr) return known;
    Node* phi = known = graph_.make(Op::Phi, value->type, std::vector<Node*>(block->predecessors.size(), value));
    phi->known = value->known;
    block->append(phi);
    if (std::find(joins_.begin(), joins_.end(), block) != joins_.end()) {
      phi->inputs[1] = copies_.of(value);
    } else {
      for (size_t i = 0; i < phi->inputs.size(); ++i) phi->inputs[i] = value_in(block->predecessors[i], value);
    }
    return phi;
  }

  void repair_uses_in(Block& block) {
    Substitution repaired(graph_);
    auto note = [&](Node* value) {
      if (value != nullptr && value->block != nullptr && loop_.contains(value->block))
        repaired.set(value, value_in(&block, value));
    };
    for (Node* node : block.nodes) {
      node->for_each_operand(note);
      node->for_each_state_value(note);
    }
    for (const FrameState* state = block.loop_entry_state; state != nullptr; state = state->caller)
      std::for_each(state->values.begin(), state->values.end(), note);
    for (const Node* virtual_state : block.loop_entry_virtual_states)
      std::for_each(virtual_state->inputs.begin(), virtual_state->inputs.end(), note);
    for (Node* node : block.nodes) repaired.apply(*node);
    block.loop_entry_state = repaired.of(block.loop_entry_state);
    block.loop_entry_virtual_states = repaired.of(block.loop_entry_virtual_states);
    repair_phis_after(block);
  }

  void repair_phis_after(Block& block) {
    for (const Block* next : block.successors) {
      const size_t way = next->index_of_predecessor(&block);
      // Those that are added meanwhile are right already.
      for (Node* phi : std::vector(next->phis)) phi->inputs[way] = value_in(&block, (*phi)[way]);
    }
  }

  void share_frequencies() {
    const double shares[] = {share_of(0), share_of(1)};
    const std::vector<Block*>& sides = branch_.block->successors;
    for (Block* block : loop_.blocks) {
      if (!sides[1]->dominates(block)) blocks_[block]->frequency *= shares[1];
      if (!sides[0]->dominates(block)) block->frequency *= shares[0];
    }
  }

  Graph& graph_;
  const Loop& loop_;
  const Node& branch_;
  Substitution copies_;
  std::unordered_map<const Block*, Block*> blocks_;
  std::vector<Block*> joins_;
  std::map<std::pair<const Block*, const Node*>, Node*> phis_;
};

}  // namespace

void unswitch_loops(Graph& graph) {
  for (int count = 0; count < kMostUnswitchings; ++count) {
    const Loop* hottest = nullptr;
    for (const Loop& loop : graph.loops) {
      if ((hottest == nullptr || loop.header->frequency > hottest->header->frequency) &&
          find_invariant_branch(loop) != nullptr)
        hottest = &loop;
    }
    if (hottest == nullptr) return;
    Unswitcher(graph, *hottest, *find_invariant_branch(*hottest)).run();
    graph.analyze();
    for (auto* pass : {remove_dead_code, number_values, remove_dead_code, tidy_blocks, hoist_invariants, number_values})
      pass(graph);
  }
}

}  // namespace ijen::ir
