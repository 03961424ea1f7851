#include "optimizer/ir/cloner.h"

#include <algorithm>
#include <array>

#include "optimizer/ir/ssa_repair.h"

namespace ijen::ir {

Cloner::Cloner(Graph& graph, std::span<Block* const> region)
    : graph_(graph), region_(region.begin(), region.end()), values_(graph) {}

void Cloner::copy_once(Block& from, std::span<Node* const> values, double share) {
  const Block& first = *region_.front();
  for (size_t i = 0; i < values.size(); ++i) values_.set(first.phis[i], values[i]);
  copy_blocks(from, share);
  if (first.is_loop_header() && has(&first.loop->latch())) Graph::reopen(copy_of(first.loop->latch()));
}

void Cloner::copy_loop(Block& from, std::span<Node* const> values, double share) {
  const Block& header = *region_.front();
  Block& copy = *graph_.new_block(header.frequency * share);
  graph_.add_goto(from, copy);
  for (const Node* phi : header.phis) {
    copy.append(graph_.clone(*phi));
    values_.set(phi, copy.phis.back());
  }
  copy_blocks(copy, share);
  copy.predecessors.push_back(&copy_of(header.loop->latch()));
  const std::vector<Node*> next = next_values();
  for (size_t i = 0; i < values.size(); ++i) copy.phis[i]->inputs = graph_.copy<Node*>(std::array{values[i], next[i]});
}

// `first` has its predecessors and its phis already. A copy's exits stay null until they are joined or dropped.
void Cloner::copy_blocks(Block& first, double share) {
  share_ = share;
  std::vector<Node*> new_nodes;
  for (const Block* block : region_) {
    Block* copy = block == region_.front() ? &first : graph_.new_block(block->frequency * share);
    copies_[block] = copy;
    auto copy_node = [&](const Node* node) {
      new_nodes.push_back(graph_.clone(*node));
      copy->append(new_nodes.back());
      values_.set(node, new_nodes.back());
    };
    if (copy != &first) std::ranges::for_each(block->phis, copy_node);
    std::ranges::for_each(block->nodes, copy_node);
  }
  // This is a step of its own, since the phi of an inner loop uses values that are copied after it.
  for (Node* node : new_nodes) values_.apply(*node);
  for (const Block* block : region_) {
    Block& copy = copy_of(*block);
    copy.take_loop_entry_from(*block);
    values_.apply_to_loop_entry(copy);
    for (const Block* to : block->successors) copy.successors.push_back(has(to) ? &copy_of(*to) : nullptr);
    if (&copy == &first) continue;
    for (const Block* from : block->predecessors) copy.predecessors.push_back(&copy_of(*from));
  }
}

std::vector<Node*> Cloner::next_values() const {
  std::vector<Node*> values;
  for (const Node* phi : region_.front()->phis) values.push_back(copy_of(phi->input(1)));
  return values;
}

void Cloner::drop_exit(const Block& block) {
  Block& copy = copy_of(block);
  copy.nodes.pop_back();
  copy.append(graph_.make(Op::Goto, Type::Void));
  std::erase(copy.successors, nullptr);
}

bool Cloner::is_exit(const Block& from, size_t successor) const {
  const Block& copy = copy_of(from);
  return copy.successors.size() == from.successors.size() && copy.successors[successor] == nullptr;
}

void Cloner::rejoin() {
  std::vector<Block*> joins;
  for (Block* block : region_) {
    for (size_t i = 0; i < block->successors.size(); ++i) {
      if (is_exit(*block, i)) joins.push_back(&join_exits(*block, i));
    }
  }
  repair_ssa(graph_, *this, *region_.front(), joins);
  graph_.analyze();
}

// Leads that exit of the region and of its copy to a new block, which goes on to where the exit went. So the old
// successor keeps its number of predecessors, as the header of a loop must.
Block& Cloner::join_exits(Block& from, size_t successor) {
  Block& to = *from.successors[successor];
  Block& join = *graph_.new_block(std::min(from.frequency + copy_of(from).frequency, to.frequency));
  graph_.add_goto_in_place_of(join, to, from);
  join.take_loop_entry_from(from);
  Block* leaving = &from;
  if (!from.last().is(Op::Goto)) {
    add_edge_blocks(from, successor, join.frequency);
    leaving = from.successors[successor];
    // An exception arrives right after its call, which there are two of.
    const auto caught = std::ranges::find(to.nodes, Op::Caught, &Node::op);
    if (from.last().is(Op::Catch) && caught != to.nodes.end()) {
      Node* second = graph_.clone(**caught);
      values_.set(*caught, second);
      leaving->insert_before_last(*caught);
      copy_of(*leaving).insert_before_last(second);
      to.nodes.erase(caught);
    }
  }
  for (Block* block : {leaving, &copy_of(*leaving)}) {
    block->successors.clear();
    add_edge(*block, join);
  }
  return join;
}

// Only a Goto may lead to a merge. The new block counts as one of the region's.
void Cloner::add_edge_blocks(Block& from, size_t successor, double frequency) {
  auto add_after = [&](Block& block, double share) {
    Block* edge = graph_.new_block(frequency * share);
    edge->append(graph_.make(Op::Goto, Type::Void));
    edge->predecessors = {&block};
    block.successors[successor] = edge;
    return edge;
  };
  const Block* edge = add_after(from, 1 - share_);
  copies_[edge] = add_after(copy_of(from), share_);
}

std::vector<Node*> values_on_edge(const Block& from, const Block& to) {
  const size_t way = to.index_of_predecessor(&from);
  std::vector<Node*> values;
  for (const Node* phi : to.phis) values.push_back(phi->input(way));
  return values;
}

void duplicate_for(Graph& graph, Block& predecessor, std::span<Block* const> region) {
  Block& merge = *region.front();
  const double share = predecessor.frequency < merge.frequency ? predecessor.frequency / merge.frequency : 1;
  const std::vector<Node*> values = values_on_edge(predecessor, merge);
  Graph::reopen(predecessor);
  merge.remove_predecessor(&predecessor);
  Cloner cloner(graph, region);
  cloner.copy_once(predecessor, values, share);
  for (Block* block : region) block->frequency *= 1 - share;
  cloner.rejoin();
}

}  // namespace ijen::ir
