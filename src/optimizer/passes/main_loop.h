// Puts a loop that does several rounds at a time in front of a counted one, which is left the last few.
//
// The new loop leads only to the old, so no value gets a second definition. It runs in strips and polls between them,
// which bounds the wait for a safepoint at no cost to a round.
#pragma once

#include "optimizer/ir/substitution.h"
#include "optimizer/passes/counted_loop.h"

namespace ijen::ir {

class MainLoop {
 public:
  using Pair = std::pair<Node*, Node*>;

  // Nothing unless it is a loop whose rounds are short, that ends only by its count and runs at least so many rounds
  // on average.
  static std::optional<CountedLoop> count_of(const Loop& loop, double fewest_rounds);

  // It is skipped if the two references of any of `must_differ` are the same. Nodes now go to the start of a strip.
  MainLoop(Graph& graph, const Loop& loop, const CountedLoop& counted, int rounds,
           std::span<const Pair> must_differ = {});
  // Each takes `values` as they are. Nodes then go to the loop's body, and to the end of a strip.
  void begin_body();
  void end_body();
  // The graph must be analyzed again.
  void finish();

  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.make(op, type, inputs)); }
  // Appends one round of the old loop, without its poll and its test.
  void copy_round();

  std::vector<Node*> values;  // Of the old header's phis, at this point.
  Node*& counter() { return values[counter_number_]; }

 private:
  Node* find_stop(int rounds, std::span<const Pair> must_differ);
  Node* toward_start(Node* a, Node* b);
  std::pair<Block*, Block*> branch_on_counter(Node* stop, double taken_frequency, double other_frequency);
  void go_to(Block& from, Block& to);
  Block* open_loop(double frequency);
  void close_loop(Block& header, Node* stop);
  void bound_old_loop(Block& preheader);
  void start_copying();
  Node* copy_of(const Node& node);

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const size_t counter_number_;
  const double entries_;
  const double body_frequency_;
  const bool may_be_skipped_;
  Block* current_;
  Block* skipped_ = nullptr;
  Block* strip_ = nullptr;
  Block* body_ = nullptr;
  Node* stop_ = nullptr;
  Node* strip_stop_ = nullptr;
  Substitution copies_;
};

}  // namespace ijen::ir
