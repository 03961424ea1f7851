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
// only between *strips* of iterations, which bounds the wait for a safepoint at no cost to the body. Where a body is
// many iterations, a second *stage* with a smaller one may follow. That is short, and needs no strips.
#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.h"
#include "optimizer/passes/counted_loop.h"

namespace ijen::ir {

// A counted loop whose iterations are short, and whose step is a constant.
struct MainLoopCandidate {
  // Nothing unless it is such a loop, and runs at least so many iterations on average.
  static std::optional<MainLoopCandidate> of(const Loop& loop, double fewest_iterations);

  const Loop& loop;
  CountedLoop counted;
  int64_t work_per_iteration;
  double usual_iterations;
};

// For each stage the user calls begin_stage(), begin_body(), end_body() and end_stage(), and at last finish(). In
// between, add() puts nodes at the start of a strip, into the body, and at the end of a strip.
class MainLoop {
 public:
  MainLoop(Graph& graph, const MainLoopCandidate& candidate);

  // Before the first stage: leaves all iterations to the old loop unless the test holds.
  void skip_unless(Test test, Node* a, Node* b);
  void begin_stage(int iterations_at_once);
  void begin_body();
  // In a body that has had no effect yet: goes to the old loop unless the test holds, which must then end soon.
  // `on_leaving` may add nodes and change the values on that way.
  void leave_unless(Test test, Node* a, Node* b, FunctionRef<void()> on_leaving);
  void end_body();
  void end_stage();
  // A *step* is like a stage that runs only once, and has no body. It is skipped unless so many iterations are left.
  // This gives a Long, which says how many are.
  Node* begin_step(int fewest_iterations);
  void end_step() { merge({skipped_}); }
  // The graph must then be analyzed again.
  void finish();

  // A pure node goes in front of the body if its inputs are all there.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.make(op, type, inputs)); }
  // Appends one iteration of the old loop, without its poll and its test.
  void copy_iteration();
  // What the phis of the old header hold at this point. The user changes them to carry values on, and may have further
  // ones after them within a strip.
  std::vector<Node*>& values() { return values_; }

 private:
  // An open block, and the values there.
  struct Way {
    Block* block;
    std::vector<Node*> values;
  };

  Node* counter() const { return values_[counter_number_]; }
  Relation is_before() const { return counted_.rises ? Relation::Lt : Relation::Gt; }
  bool is_in_body(const Node* node) const;
  Node* find_stop(int iterations_at_once);
  Node* find_strip_stop();
  Way branch(Test test, Node* a, Node* b, double leaving_frequency);
  void merge(std::vector<Way> ways);
  Block* open_loop(double frequency);
  void close_loop(Block& header, Node* stop);

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const int64_t work_per_iteration_;
  const size_t counter_number_;
  const double entry_frequency_;
  double iterations_left_;  // An estimate, for one entry.
  std::vector<Node*> values_;
  Block* current_;
  std::vector<Way> to_old_loop_;
  bool may_be_skipped_ = false;  // Even if many iterations are left.
  bool is_first_stage_ = true;

  // Of the stage in hand.
  double body_frequency_ = 0;
  Way skipped_ = {};
  Block* strip_header_ = nullptr;
  Block* body_header_ = nullptr;  // Null outside of the body.
  Node* stop_ = nullptr;
  Node* strip_stop_ = nullptr;
};

}  // namespace ijen::ir
