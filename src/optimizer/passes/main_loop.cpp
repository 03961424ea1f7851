#include "optimizer/passes/main_loop.h"

#include <algorithm>
#include <array>

#include "optimizer/ir/cloner.h"
#include "optimizer/ir/range.h"
#include "optimizer/ir/simplify.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

constexpr int64_t kMostIterationsInStrip = 1 << 15, kFewestIterationsInStrip = 1 << 6;
// These are estimates, for the frequencies of the new blocks.
constexpr double kShareSkipped = 0.1, kShareFailing = 0.01, kIterationsLeftOver = 2.5, kLeastShareRepeated = 0.01;

}  // namespace

std::optional<MainLoopCandidate> MainLoopCandidate::of(const Loop& loop, double fewest_iterations) {
  const double usual_iterations = loop.header->frequency / loop.preheader().frequency;
  const bool is_long = usual_iterations >= fewest_iterations;  // Not if it is NaN.
  if (!is_long || !has_poll(loop)) return std::nullopt;
  const std::optional<int64_t> work = ir::work_per_iteration(loop);
  if (!work || *work > kMostWorkBetweenPolls / kFewestIterationsInStrip) return std::nullopt;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (!counted || counted->step == 0) return std::nullopt;
  // A tested value that lags behind the counter could wrap around at the start, which find_stop() does not allow for.
  if (counted->tested_offset * counted->direction() < 0) return std::nullopt;
  return MainLoopCandidate{loop, *counted, *work, std::min<double>(usual_iterations, INT32_MAX)};
}

MainLoop::MainLoop(Graph& graph, const MainLoopCandidate& candidate)
    : graph_(graph),
      loop_(candidate.loop),
      counted_(candidate.counted),
      work_per_iteration_(candidate.work_per_iteration),
      counter_number_(std::ranges::find(loop_.header->phis, counted_.counter) - loop_.header->phis.begin()),
      entry_frequency_(loop_.preheader().frequency),
      iterations_left_(candidate.usual_iterations),
      values_(values_on_edge(loop_.preheader(), *loop_.header)),
      current_(&loop_.preheader()) {
  // The preheader's jump to the old loop gives way to the new code.
  Graph::reopen(*current_);
}

// Until the graph is analyzed again, a newer block has a higher id.
bool MainLoop::is_in_body(const Node* node) const {
  return node->block != nullptr && node->block->id >= body_header_->id;
}

Node* MainLoop::add(Node* node) {
  if (node->is_pure()) {
    Node* simpler = simplify(graph_, node, [this](Node* other) { return add(other); });
    if (simpler != node) return simpler;
  }
  auto varies = [this](const Node* input) { return is_in_body(input); };
  if (body_header_ != nullptr && node->is_pure() && std::ranges::none_of(node->inputs, varies)) {
    body_header_->predecessors[0]->insert_before_last(node);
  } else {
    current_->append(node);
  }
  return node;
}

// While the counter is before the stop, all iterations of one more body would pass their tests, and nothing wraps.
Node* MainLoop::find_stop(int iterations_at_once) {
  const Type type = counted_.counter->type;
  const Range any = range_of(type);
  const int64_t step = counted_.step;
  // How far the value in the body's last test is ahead of the counter at the body's start.
  const int64_t lead = (iterations_at_once - 1) * step + counted_.tested_offset;
  const int64_t past_limit = counted_.is_inclusive ? counted_.direction() : 0;
  const int64_t margin = lead == 0 ? 0 : lead - past_limit;
  const Range allowed = counted_.rises ? Range{any.least + margin, any.most - step - past_limit}
                                       : Range{any.least - step - past_limit, any.most + margin};
  const Range given = range_of(counted_.limit);
  Node* stop = counted_.limit;
  if (given.least < allowed.least) stop = add(Op::Max, type, {stop, graph_.constant(type, allowed.least)});
  if (given.most > allowed.most) stop = add(Op::Min, type, {stop, graph_.constant(type, allowed.most)});
  return add(Op::Add, type, {stop, graph_.constant(type, past_limit - lead)});
}

Node* MainLoop::find_strip_stop() {
  const Type type = counted_.counter->type;
  const int64_t step = std::abs(counted_.step);
  const int64_t iterations =
      std::min({kMostWorkBetweenPolls / work_per_iteration_, kMostIterationsInStrip, INT32_MAX / step});
  Node* full_strip = graph_.constant(type, iterations * step);
  // The counter is before the stop, so this is right as an unsigned number.
  Node* left = counted_.rises ? add(Op::Sub, type, {stop_, counter()}) : add(Op::Sub, type, {counter(), stop_});
  Node* after_full_strip = add(counted_.rises ? Op::Add : Op::Sub, type, {counter(), full_strip});
  return add(graph_.make_test(Op::Select, type, Relation::Below, {left, full_strip, stop_, after_full_strip}));
}

// It goes on where the test holds, and gives the other way.
MainLoop::Way MainLoop::branch(Test test, Node* a, Node* b, double leaving_frequency) {
  current_->append(graph_.make_test(Op::Branch, Type::Void, test, {a, b}));
  Block* staying =
      graph_.new_block(std::max(current_->frequency - leaving_frequency, kLeastShareRepeated * entry_frequency_));
  Block* leaving = graph_.new_block(leaving_frequency);
  add_edge(*current_, *staying);
  add_edge(*current_, *leaving);
  current_ = staying;
  return {leaving, values_};
}

// It goes on where those ways meet the current one.
void MainLoop::merge(std::vector<Way> ways) {
  if (ways.empty()) return;
  ways.insert(ways.begin(), {current_, values_});
  current_ = graph_.new_block(entry_frequency_);
  for (const Way& way : ways) graph_.add_goto(*way.block, *current_);
  for (size_t i = 0; i < values_.size(); ++i) {
    std::vector<Node*> inputs;
    inputs.reserve(ways.size());
    for (const Way& way : ways) inputs.push_back(way.values[i]);
    values_[i] = graph_.make_phi_like(*inputs[0], inputs);
    current_->append(values_[i]);
  }
}

// Gives the header, which has a phi for each value. close_loop() sets their second inputs.
Block* MainLoop::open_loop(double frequency) {
  Block* header = graph_.new_block(frequency);
  graph_.add_goto(*current_, *header);
  current_ = header;
  for (Node*& value : values_) {
    value = graph_.make_phi_like(*value, std::array{value, value});
    value->inputs[1] = value;  // With its first value there too, it would pass for never having another.
    header->append(value);
  }
  return header;
}

void MainLoop::close_loop(Block& header, Node* stop) {
  Block* exit = branch(is_before(), counter(), stop, entry_frequency_).block;
  graph_.add_goto(*current_, header);
  for (size_t i = 0; i < values_.size(); ++i) header.phis[i]->inputs[1] = values_[i];
  current_ = exit;
}

void MainLoop::skip_unless(Test test, Node* a, Node* b) {
  to_old_loop_.push_back(branch(test, a, b, kShareFailing * entry_frequency_));
  may_be_skipped_ = true;
}

void MainLoop::begin_stage(int iterations_at_once) {
  body_frequency_ = entry_frequency_ * std::max(iterations_left_ / iterations_at_once, 1.0);
  iterations_left_ = iterations_at_once / 2.0;
  stop_ = find_stop(iterations_at_once);
  skipped_ = branch(is_before(), counter(), stop_, kShareSkipped * entry_frequency_);
  strip_stop_ = stop_;
  if (!is_first_stage_) return;
  strip_header_ = open_loop(entry_frequency_);
  current_->append(poll_with(graph_, loop_, values_));
  strip_stop_ = find_strip_stop();
}

void MainLoop::begin_body() { body_header_ = open_loop(body_frequency_); }

void MainLoop::leave_unless(Test test, Node* a, Node* b, FunctionRef<void()> on_leaving) {
  const Way leaving = branch(test, a, b, kShareSkipped * entry_frequency_);
  Block* staying = std::exchange(current_, leaving.block);
  Block* header = std::exchange(body_header_, nullptr);
  on_leaving();
  to_old_loop_.push_back({current_, values_});
  current_ = staying;
  body_header_ = header;
  values_ = leaving.values;
}

void MainLoop::end_body() {
  close_loop(*body_header_, strip_stop_);
  body_header_ = nullptr;
}

void MainLoop::end_stage() {
  if (is_first_stage_) close_loop(*strip_header_, stop_);
  is_first_stage_ = false;
  merge({skipped_});
}

Node* MainLoop::begin_step(int fewest_iterations) {
  Node* stop = find_stop(fewest_iterations);
  skipped_ = branch(is_before(), counter(), stop, kShareSkipped * entry_frequency_);
  auto widen = [this](Node* value) {
    return value->type == Type::Long ? value : add(Op::Convert, Type::Long, {value});
  };
  Node* distance =
      add(Op::Sub, Type::Long, {widen(counted_.rises ? stop : counter()), widen(counted_.rises ? counter() : stop)});
  const int64_t step = std::abs(counted_.step);
  Node* rounded_up = add(Op::Add, Type::Long, {distance, graph_.long_constant(fewest_iterations * step - 1)});
  return add(Op::Div, Type::Long, {rounded_up, graph_.long_constant(step)});
}

void MainLoop::finish() {
  merge(to_old_loop_);
  graph_.add_goto_in_place_of(*current_, *loop_.header, loop_.preheader());
  // With a state for its entry, the pass `polls` can still remove the old loop's poll behind a guard.
  enter_loop_with(graph_, loop_, values_);
  const double share_left_over = kIterationsLeftOver * entry_frequency_ / loop_.header->frequency;
  for (Block* block : loop_.blocks) block->frequency *= share_left_over;
  if (may_be_skipped_ || counted_.may_wrap()) return;
  remove_poll(loop_);
  current_->loop_entry_state = nullptr;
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
