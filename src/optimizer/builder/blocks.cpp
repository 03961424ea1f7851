// The walk over a method's blocks of bytecode.
//
// A block is built once all paths into it are there. A loop's header cannot wait for its back edges, so it gets a phi
// for each local that the loop assigns, and those get their second inputs when the whole method is built.
#include <algorithm>

#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

constexpr uint32_t kMostNodes = 60'000;
constexpr double kIterationsWithoutProfile = 8;

}  // namespace

void MethodBuilder::build_blocks() {
  incoming_[0].push_back(take_path());
  for (block_number_ = 0; block_number_ < incoming_.size() && compilation_.refusal == nullptr; ++block_number_) {
    merge(incoming_[block_number_]);
    if (!path_) continue;
    if (!broker_.poll()) return refuse("an agent has intervened");
    graph_.origin = {call_number_, current_block().start};
    if (current_block().is_loop_header) open_loop();
    build_block();
    if (graph_.node_count() > kMostNodes) refuse("it is too large");
  }
  for (const auto& [number, loop] : loops_) {
    if (compilation_.refusal == nullptr) close_loop(loop, incoming_[number]);
  }
}

void MethodBuilder::build_block() {
  const BytecodeFlow::Block& block = current_block();
  for (bci_ = block.start; path_ && bci_ < block.end; bci_ = instruction().next()) {
    graph_.origin = {call_number_, bci_};
    state_bci_ = bci_;
    state_before_ = nullptr;
    slots_untouched_ = path_.slots.size();
    popped_.clear();
    if (block.is_loop_header && bci_ == block.start) speculate_on_vector_classes(loops_[block_number_]);
    build_instruction(instruction().op());
  }
  if (!path_) return;
  if (block.end >= method_.info->code_length) return refuse(kUnverifiable);
  jump(take_path(), block.end);
}

// The passes speculate about loops, and learn from this state which speculations have failed.
FrameState* MethodBuilder::make_loop_state() {
  const Bci start = current_block().start;
  FrameState* state = make_state(start, path_.slots);
  for (const DeoptReason reason :
       {DeoptReason::Hoisted, DeoptReason::RangeHoisted, DeoptReason::LongLoop, DeoptReason::Null}) {
    if (profile_.has_failed(start, reason)) state->failed.add(reason);
  }
  return state;
}

double MethodBuilder::frequency_of_loop(double of_entry) const {
  const Bci header = current_block().start;
  if (const std::optional<double> iterations = iterations_in_context(header)) return of_entry * *iterations;
  const double counted = profile_.count_at(header) * frequency_per_count_;
  return counted > 0 ? std::max(counted, of_entry) : of_entry * kIterationsWithoutProfile;
}

void MethodBuilder::open_loop() {
  const BytecodeFlow::Block& block = current_block();
  count_jump(path_, block.start, CallContext::kLoopEntry);
  Block& preheader = *path_.block;
  preheader.loop_entry_state = make_loop_state();
  path_.block = graph_.new_block(frequency_of_loop(preheader.frequency));
  graph_.add_goto(preheader, *path_.block);

  OpenLoop& loop = loops_[block_number_];
  loop = {.header = path_.block, .phis = Slots(path_.slots.size()), .lock_count = path_.locks.size()};
  clear_dead_locals(path_.slots, block.start);
  for (int slot = 0; slot < std::ssize(path_.slots); ++slot) {
    Node* on_entry = path_.slots[slot];
    const bool may_change = slot >= local_count_ || block.assigned_in_loop[slot];
    if (on_entry == nullptr || !may_change) continue;
    loop.phis[slot] = append(graph_.make(Op::Phi, on_entry->type, {on_entry}));
    path_.slots[slot] = loop.phis[slot];
  }
  path_.facts.forget(alias::kAnything);  // What the loop writes is not known yet.
  Node* poll = append(graph_.make(Op::Poll, Type::Void));
  poll->state = make_loop_state();
  count_jump(path_, block.start, CallContext::kIteration);
}

void MethodBuilder::close_loop(const OpenLoop& loop, std::vector<Path>& back_edges) {
  merge(back_edges);
  if (!path_) return;
  if (path_.slots.size() != loop.phis.size() || path_.locks.size() != loop.lock_count) return refuse(kUnbalanced);
  graph_.add_goto(*path_.block, *loop.header);
  for (size_t slot = 0; slot < loop.phis.size(); ++slot) {
    Node* phi = loop.phis[slot];
    if (phi == nullptr) continue;
    Node* next = path_.slots[slot];
    if (next == nullptr || next->type != phi->type) return refuse(kUnverifiable);
    phi->inputs = graph_.copy<Node*>(std::array{phi->input(0), next});
  }
}

void MethodBuilder::jump(Path path, Bci target) {
  if (!path) return;
  clear_dead_locals(path.slots, target);
  std::swap(path, path_);
  add_checkpoint_before(target);
  std::swap(path, path_);
  incoming_[flow_.successor(current_block(), target)].push_back(std::move(path));
}

}  // namespace ijen::ir
