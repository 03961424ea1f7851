#include "optimizer/passes/main_loop.h"

#include <algorithm>

#include "optimizer/ir/simplify.h"

namespace ijen::ir {
namespace {

constexpr int64_t kMostRoundsInStrip = 1 << 15, kFewestRoundsInStrip = 1 << 6;
constexpr double kRoundsLeftOver = 2.5;

}  // namespace

std::optional<CountedLoop> MainLoop::count_of(const Loop& loop, double fewest_rounds) {
  if (loop.header->frequency < fewest_rounds * loop.preheader().frequency || !has_poll(loop)) return std::nullopt;
  const std::optional<int64_t> cost = cost_of_round(loop);
  if (!cost || *cost > kMostWorkBetweenPolls / kFewestRoundsInStrip) return std::nullopt;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || int64_t{counted->tested_offset} * counted->step < 0) return std::nullopt;
  for (const Block* block : loop.blocks) {
    const bool leaves = std::any_of(block->successors.begin(), block->successors.end(),
                                    [&](const Block* to) { return !loop.contains(to); });
    if (leaves && &block->last() != counted->test) return std::nullopt;
  }
  return counted;
}

MainLoop::MainLoop(Graph& graph, const Loop& loop, const CountedLoop& counted, int rounds,
                   std::span<const Pair> must_differ)
    : graph_(graph),
      loop_(loop),
      counted_(counted),
      counter_number_(std::find(loop.header->phis.begin(), loop.header->phis.end(), counted.counter) -
                      loop.header->phis.begin()),
      entries_(loop.preheader().frequency),
      body_frequency_(loop.header->frequency / rounds),
      may_be_skipped_(!must_differ.empty()),
      current_(&loop.preheader()),
      copies_(graph) {
  for (const Node* phi : loop.header->phis) values.push_back((*phi)[0]);
  current_->nodes.pop_back();
  current_->successors.clear();
  stop_ = find_stop(rounds, must_differ);
  std::tie(current_, skipped_) = branch_on_counter(stop_, 0.9 * entries_, 0.1 * entries_);
  strip_ = open_loop(entries_);
  start_copying();
  current_->append(copy_of(*loop.header->nodes[0]));
  const int64_t rounds_in_strip = std::min(kMostWorkBetweenPolls / *cost_of_round(loop), kMostRoundsInStrip);
  Node* far =
      add(Op::Add, Type::Long,
          {add(Op::Convert, Type::Long, {counter()}), graph.constant(Type::Long, rounds_in_strip * counted.step)});
  strip_stop_ = add(Op::Convert, Type::Int, {toward_start(add(Op::Convert, Type::Long, {stop_}), far)});
}

Node* MainLoop::add(Node* node) {
  Node* simpler = node->effect() == Effect::Pure && node->type != Type::Vector && !node->is(Op::Reduce)
                      ? simplify(graph_, node, [this](Node* other) { return add(other); })
                      : node;
  if (simpler == node) current_->append(node);
  return simpler;
}

Node* MainLoop::toward_start(Node* a, Node* b) {
  return add(counted_.step > 0 ? Op::Min : Op::Max, Type::Long, {a, b});
}

// While the counter is short of it, all the next rounds would pass their tests, and nothing wraps.
Node* MainLoop::find_stop(int rounds, std::span<const Pair> must_differ) {
  const int64_t step = counted_.step;
  const int direction = step > 0 ? 1 : -1;
  auto number = [&](int64_t value) { return graph_.constant(Type::Long, value); };
  Node* limit = add(Op::Convert, Type::Long, {counted_.limit});
  Node* stop =
      add(Op::Add, Type::Long,
          {limit, number((counted_.is_inclusive ? direction : 0) - counted_.tested_offset - (rounds - 1) * step)});
  stop = toward_start(stop, number((step > 0 ? INT32_MAX : INT32_MIN) - rounds * step - counted_.tested_offset));
  stop = add(Op::Convert, Type::Int,
             {add(step > 0 ? Op::Max : Op::Min, Type::Long, {stop, number(step > 0 ? INT32_MIN : INT32_MAX)})});
  for (const auto& [a, b] : must_differ) stop = add(Op::Select, Type::Int, {a, b, counter(), stop});
  return stop;
}

// To the first if the counter is short of `stop`.
std::pair<Block*, Block*> MainLoop::branch_on_counter(Node* stop, double taken_frequency, double other_frequency) {
  current_->append(graph_.make(Op::Branch, Type::Void, {counter(), stop}));
  current_->last().test = counted_.step > 0 ? Relation::Lt : Relation::Gt;
  for (const double frequency : {taken_frequency, other_frequency}) add_edge(*current_, *graph_.new_block(frequency));
  return {current_->successors[0], current_->successors[1]};
}

void MainLoop::go_to(Block& from, Block& to) {
  from.append(graph_.make(Op::Goto, Type::Void));
  add_edge(from, to);
}

Block* MainLoop::open_loop(double frequency) {
  Block* header = graph_.new_block(frequency);
  go_to(*std::exchange(current_, header), *header);
  for (Node*& value : values) {
    Node* phi = graph_.make(Op::Phi, value->type, {value, value});
    phi->lane_type = value->lane_type;
    phi->lanes = value->lanes;
    header->append(value = phi);
  }
  return header;
}

void MainLoop::close_loop(Block& header, Node* stop) {
  const auto [latch, exit] = branch_on_counter(stop, std::max(header.frequency - entries_, entries_ / 100), entries_);
  go_to(*latch, header);
  for (size_t i = 0; i < values.size(); ++i) header.phis[i]->inputs[1] = values[i];
  current_ = exit;
}

void MainLoop::begin_body() { body_ = open_loop(body_frequency_); }
void MainLoop::end_body() { close_loop(*body_, strip_stop_); }

void MainLoop::finish() {
  close_loop(*strip_, stop_);
  Block& join = *graph_.new_block(entries_);
  go_to(*current_, join);
  go_to(*skipped_, join);
  Block& header = *loop_.header;
  for (size_t i = 0; i < values.size(); ++i) {
    Node*& start = header.phis[i]->inputs[0];
    join.append(start = graph_.make(Op::Phi, start->type, {values[i], start}));
  }
  join.append(graph_.make(Op::Goto, Type::Void));
  join.successors = {&header};
  header.predecessors[0] = &join;
  bound_old_loop(join);
  const double share = kRoundsLeftOver * entries_ / header.frequency;
  for (Block* block : loop_.blocks) block->frequency *= share;
}

// It needs no poll for the few rounds that are left, unless it may get them all, or its counter may wrap.
void MainLoop::bound_old_loop(Block& preheader) {
  const bool may_wrap = counted_.is_inclusive || std::abs(counted_.step) != 1 || counted_.tested_offset != 0;
  if (!may_be_skipped_ && !may_wrap) return remove_poll(loop_);
  // So that the pass for polls can guard it.
  for (size_t i = 0; i < values.size(); ++i) values[i] = (*loop_.header->phis[i])[0];
  start_copying();
  const Node& poll = *loop_.header->nodes[0];
  preheader.loop_entry_state = copies_.of(poll.state);
  preheader.loop_entry_virtual_states = copies_.of(poll.virtual_states);
}

void MainLoop::start_copying() {
  copies_.clear();
  for (size_t i = 0; i < values.size(); ++i) copies_.set(loop_.header->phis[i], values[i]);
}

Node* MainLoop::copy_of(const Node& node) {
  Node* copy = graph_.clone(node);
  copies_.apply(*copy);
  copies_.set(&node, copy);
  return copy;
}

void MainLoop::copy_round() {
  start_copying();
  std::unordered_map<const Block*, Block*> blocks;
  for (const Block* block : loop_.blocks) {
    blocks[block] = block == loop_.header
                        ? current_
                        : graph_.new_block(block->frequency * body_frequency_ / loop_.header->frequency);
  }
  for (const Block* block : loop_.blocks) {
    Block& copy = *blocks[block];
    if (block != loop_.header) {
      for (const Block* from : block->predecessors) copy.predecessors.push_back(blocks[from]);
      for (const Node* phi : block->phis) copy.append(copy_of(*phi));
    }
    for (const Node* node : block->nodes) {
      if (node == counted_.test && node->is(Op::Branch)) copy.append(graph_.make(Op::Goto, Type::Void));
      if (node != counted_.test && !node->is(Op::Poll) && node != &loop_.latch().last()) copy.append(copy_of(*node));
    }
    for (const Block* to : block->successors) {
      if (to != loop_.header && loop_.contains(to)) copy.successors.push_back(blocks[to]);
    }
  }
  current_ = blocks[&loop_.latch()];
  for (size_t i = 0; i < values.size(); ++i) values[i] = copies_.of((*loop_.header->phis[i])[1]);
}

}  // namespace ijen::ir
