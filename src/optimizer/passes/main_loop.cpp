#include "optimizer/passes/main_loop.h"

#include <algorithm>

#include "optimizer/ir/cloner.h"
#include "optimizer/ir/range.h"
#include "optimizer/ir/simplify.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

constexpr int64_t kMostIterationsInStrip = 1 << 15, kFewestIterationsInStrip = 1 << 6;
// These are estimates, for the frequencies of the new blocks.
constexpr double kShareSkipped = 0.1, kIterationsLeftOver = 2.5, kLeastShareRepeated = 0.01;

}  // namespace

std::optional<MainLoopCandidate> MainLoopCandidate::of(const Loop& loop, double fewest_iterations) {
  if (loop.header->frequency < fewest_iterations * loop.preheader().frequency || !has_poll(loop)) return std::nullopt;
  const std::optional<int64_t> work = ir::work_per_iteration(loop);
  if (!work || *work > kMostWorkBetweenPolls / kFewestIterationsInStrip) return std::nullopt;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || counted->step == 0 || has_other_exits(loop, *counted)) return std::nullopt;
  // A tested value that lags behind the counter could wrap around at the start, which find_stop() does not allow for.
  if (counted->tested_offset * counted->direction() < 0) return std::nullopt;
  return MainLoopCandidate{loop, *counted, *work};
}

MainLoop::MainLoop(Graph& graph, const MainLoopCandidate& candidate, int iterations_at_once,
                   std::span<const Pair> must_differ)
    : graph_(graph),
      loop_(candidate.loop),
      counted_(candidate.counted),
      counter_number_(std::ranges::find(loop_.header->phis, counted_.counter) - loop_.header->phis.begin()),
      entry_frequency_(loop_.preheader().frequency),
      body_frequency_(loop_.header->frequency / iterations_at_once),
      may_be_skipped_(!must_differ.empty()),
      current_(&loop_.preheader()) {
  values_ = values_on_edge(loop_.preheader(), *loop_.header);
  // The preheader's jump to the old loop gives way to the new code.
  Graph::reopen(*current_);
  stop_ = find_stop(iterations_at_once, must_differ);
  skipped_ = leave_unless_before(stop_, (1 - kShareSkipped) * entry_frequency_, kShareSkipped * entry_frequency_);

  strip_header_ = open_loop(entry_frequency_);
  current_->append(poll_with(graph_, loop_, values_));
  strip_stop_ = find_strip_stop(candidate.work_per_iteration);
}

Node* MainLoop::add(Node* node) {
  if (node->is_pure() && node->lanes == 0) {
    Node* simpler = simplify(graph_, node, [this](Node* other) { return add(other); });
    if (simpler != node) return simpler;
  }
  current_->append(node);
  return node;
}

// While the counter is before the stop, all iterations of one more body would pass their tests, and nothing wraps.
Node* MainLoop::find_stop(int iterations_at_once, std::span<const Pair> must_differ) {
  const Type type = counted_.counter->type;
  const Range any = range_of(type);
  const int64_t step = counted_.step;
  // How far the value in the body's last test is ahead of the counter at the body's start.
  const int64_t lead = (iterations_at_once - 1) * step + counted_.tested_offset;
  const int64_t past_limit = counted_.is_inclusive ? counted_.direction() : 0;
  const Range allowed = counted_.rises ? Range{any.least + (lead - past_limit), any.most - step - past_limit}
                                       : Range{any.least - step - past_limit, any.most + (lead - past_limit)};
  const Range given = range_of(counted_.limit);
  Node* stop = counted_.limit;
  if (given.least < allowed.least) stop = add(Op::Max, type, {stop, graph_.constant(type, allowed.least)});
  if (given.most > allowed.most) stop = add(Op::Min, type, {stop, graph_.constant(type, allowed.most)});
  stop = add(Op::Add, type, {stop, graph_.constant(type, past_limit - lead)});
  // A stop at the counter's start skips the main loop.
  for (const auto& [a, b] : must_differ)
    stop = add(graph_.make_test(Op::Select, type, Relation::Eq, {a, b, counter(), stop}));
  return stop;
}

Node* MainLoop::find_strip_stop(int64_t work_per_iteration) {
  const Type type = counted_.counter->type;
  const int64_t step = std::abs(counted_.step);
  const int64_t iterations =
      std::min({kMostWorkBetweenPolls / work_per_iteration, kMostIterationsInStrip, INT32_MAX / step});
  Node* full_strip = graph_.constant(type, iterations * step);
  // The counter is before the stop, so this is right as an unsigned number.
  Node* left = counted_.rises ? add(Op::Sub, type, {stop_, counter()}) : add(Op::Sub, type, {counter(), stop_});
  Node* after_full_strip = add(counted_.rises ? Op::Add : Op::Sub, type, {counter(), full_strip});
  return add(graph_.make_test(Op::Select, type, Relation::Below, {left, full_strip, stop_, after_full_strip}));
}

// Branches on the counter. It goes on where that is before the stop, and gives the block for the other case.
Block* MainLoop::leave_unless_before(Node* stop, double staying_frequency, double leaving_frequency) {
  const Relation is_before = counted_.rises ? Relation::Lt : Relation::Gt;
  current_->append(graph_.make_test(Op::Branch, Type::Void, is_before, {counter(), stop}));
  Block* staying = graph_.new_block(staying_frequency);
  Block* leaving = graph_.new_block(leaving_frequency);
  add_edge(*current_, *staying);
  add_edge(*current_, *leaving);
  current_ = staying;
  return leaving;
}

// Gives the header, which has a phi for each value. close_loop() sets their second inputs.
Block* MainLoop::open_loop(double frequency) {
  Block* header = graph_.new_block(frequency);
  graph_.add_goto(*current_, *header);
  current_ = header;
  for (Node*& value : values_) {
    Node* phi = graph_.make_phi_like(*value, std::array{value, value});
    phi->inputs[1] = phi;  // With its first value there too, it would pass for never having another.
    header->append(phi);
    value = phi;
  }
  return header;
}

void MainLoop::close_loop(Block& header, Node* stop) {
  const double repeats = std::max(header.frequency - entry_frequency_, kLeastShareRepeated * entry_frequency_);
  Block* exit = leave_unless_before(stop, repeats, entry_frequency_);
  graph_.add_goto(*current_, header);
  for (size_t i = 0; i < values_.size(); ++i) header.phis[i]->inputs[1] = values_[i];
  current_ = exit;
}

void MainLoop::begin_body() { body_header_ = open_loop(body_frequency_); }
void MainLoop::end_body() { close_loop(*body_header_, strip_stop_); }

void MainLoop::finish() {
  close_loop(*strip_header_, stop_);
  // The old loop gets a new preheader, and starts with the main loop's results unless that was skipped.
  Block& header = *loop_.header;
  Block& preheader = *graph_.new_block(entry_frequency_);
  graph_.add_goto(*current_, preheader);
  graph_.add_goto(*skipped_, preheader);
  for (size_t i = 0; i < values_.size(); ++i) {
    Node* old_start = header.phis[i]->input(0);
    values_[i] = graph_.make(Op::Phi, old_start->type, {values_[i], old_start});
    preheader.append(values_[i]);
    header.phis[i]->inputs[0] = values_[i];
  }
  graph_.add_goto_in_place_of(preheader, header, loop_.preheader());
  prepare_old_loop();
}

void MainLoop::prepare_old_loop() {
  const double share_left_over = kIterationsLeftOver * entry_frequency_ / loop_.header->frequency;
  for (Block* block : loop_.blocks) block->frequency *= share_left_over;
  const bool is_surely_short = !may_be_skipped_ && !counted_.may_wrap();
  if (is_surely_short) return remove_poll(loop_);

  // With a state for its entry, the pass `polls` can still remove its poll behind a guard.
  enter_loop_with(graph_, loop_, values_);
}

void MainLoop::copy_iteration() {
  Cloner cloner(graph_, loop_.blocks);
  cloner.copy_once(*current_, values_, body_frequency_ / loop_.header->frequency);
  current_->remove_all(Op::Poll);
  if (counted_.test->is(Op::Branch)) {
    cloner.drop_exit(*counted_.test->block);
  } else {
    std::erase(cloner.copy_of(*counted_.test->block).nodes, cloner.copy_of(counted_.test));
  }
  current_ = &cloner.copy_of(loop_.latch());
  values_ = cloner.next_values();
}

}  // namespace ijen::ir
