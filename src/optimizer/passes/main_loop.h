// Puts a *main loop*, which does several iterations at a time, in front of a counted loop. Unrolling and vectorizing
// both use it, and each supplies the body.
//
//   if (i < stop) do {                       // While i < stop, a whole body's iterations are left.
//     poll;
//     strip_stop = min(stop, i + strip);
//     do { body } while (i < strip_stop);
//   } while (i < stop);
//   the old loop, for the few iterations that are left
//
// The main loop leads only to the old one, so no value gets a second definition that later code could see. It polls
// only between *strips* of iterations, which bounds the wait for a safepoint at no cost to the body.
#pragma once

#include "optimizer/passes/counted_loop.h"

namespace ijen::ir {

// A loop whose iterations are short, and which ends only by its count.
struct MainLoopCandidate {
  // Nothing unless it is such a loop, and runs at least so many iterations on average.
  static std::optional<MainLoopCandidate> of(const Loop& loop, double fewest_iterations);

  const Loop& loop;
  CountedLoop counted;
  int64_t work_per_iteration;
};

// The user calls the constructor, begin_body(), end_body() and finish(), in that order. In between, add() puts nodes at
// the start of a strip, into the body, and at the end of a strip.
class MainLoop {
 public:
  using Pair = std::pair<Node*, Node*>;

  // The main loop is skipped if the two references of any pair in `must_differ` are the same.
  MainLoop(Graph& graph, const MainLoopCandidate& candidate, int iterations_at_once,
           std::span<const Pair> must_differ = {});
  void begin_body();
  void end_body();
  // The graph must then be analyzed again.
  void finish();

  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.make(op, type, inputs)); }
  // Appends one iteration of the old loop, without its poll and its test.
  void copy_iteration();

  // What a phi of the old header holds at this point. The user sets it to carry a value on.
  Node*& value_of_phi(size_t number) { return values_[number]; }
  Node*& counter() { return values_[counter_number_]; }

 private:
  Node* find_stop(int iterations_at_once, std::span<const Pair> must_differ);
  Node* find_strip_stop(int64_t work_per_iteration);
  Block* leave_unless_before(Node* stop, double staying_frequency, double leaving_frequency);
  Block* open_loop(double frequency);
  void close_loop(Block& header, Node* stop);
  void prepare_old_loop();

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const size_t counter_number_;
  const double entry_frequency_;
  const double body_frequency_;
  const bool may_be_skipped_;  // Even if many iterations are left.
  std::vector<Node*> values_;
  Block* current_;
  Block* skipped_ = nullptr;
  Block* strip_header_ = nullptr;
  Block* body_header_ = nullptr;
  Node* stop_ = nullptr;
  Node* strip_stop_ = nullptr;
};

}  // namespace ijen::ir
