// Allocation between blocks: where values are at a merge or a loop, and the moves that bring them there.
#include <algorithm>
#include <unordered_map>

#include "x64/backend/allocator.h"

namespace ijen::ir {
namespace {

// A loop that calls in this share of its iterations keeps its invariants in the frame.
constexpr double kOftenCalls = 0.4;
// rax and xmm0, which hold no value between nodes.
constexpr Place kSpareGeneral = 0, kSpareFloating = kFirstFloating;

class StateBuilder {
 public:
  bool put(Node* value, Place reg, bool is_saved) {
    if (reg == kNowhere || (taken_ & bit_of(reg)) != 0) return false;
    taken_ |= bit_of(reg);
    state.holders[reg] = value;
    if (is_saved) state.saved |= bit_of(reg);
    return true;
  }

  void put_anywhere(Node* value, bool is_saved) {
    const uint32_t free = registers_for(value->type) & ~taken_;
    if (free != 0) put(value, std::countr_zero(free), is_saved);
  }

  RegisterState state;

 private:
  uint32_t taken_ = 0;
};

struct LoopUsage {
  LoopUsage(const Loop& loop, const Layout& layout, const Liveness& liveness) {
    double calls = 0;
    for (const Block* block : loop.blocks) {
      if (!layout.is_usual_in(loop, *block)) continue;
      for (const int bank : {0, 1}) pressure[bank] = std::max(pressure[bank], liveness.of(*block).pressure[bank]);
      for (const Node* node : block->nodes) {
        if (node->is(Op::Call)) calls += block->frequency;
        for (const Node* input : node->inputs) weights[input] += block->frequency;
      }
    }
    ever_calls = calls > 0;
    often_calls = calls >= kOftenCalls * loop.header->frequency;
  }

  double weight_of(const Node* value) const {
    const auto found = weights.find(value);
    return found != weights.end() ? found->second : 0;
  }

  std::unordered_map<const Node*, double> weights;
  int pressure[2] = {};
  bool ever_calls;
  bool often_calls;
};

}  // namespace

RegisterState Allocator::state_at_merge(const Block& from, const Block& to) const {
  StateBuilder builder;
  for (Place reg = 0; reg < kRegisterCount; ++reg) {
    Node* value = state_.holders[reg];
    if (value != nullptr && liveness_.of(to).live_in.has(value))
      builder.put(value, reg, (state_.saved & bit_of(reg)) != 0);
  }
  std::vector<Node*> homeless;
  for (Node* phi : to.phis) {
    if (!builder.put(phi, state_.register_of((*phi)[to.index_of_predecessor(&from)]), false)) homeless.push_back(phi);
  }
  for (Node* phi : homeless) builder.put_anywhere(phi, false);
  return builder.state;
}

RegisterState Allocator::state_at_loop(const Loop& loop) const {
  const LoopUsage usage(loop, layout_, liveness_);
  auto is_heavier = [&](const Node* a, const Node* b) { return usage.weight_of(a) > usage.weight_of(b); };
  StateBuilder builder;
  for (const bool floating : {false, true}) {
    const int register_count = std::popcount(floating ? kFloatingRegisters : kGeneralRegisters) - 1;  // One to work in.
    std::vector<Node*> phis;
    std::vector<Node*> invariants;
    std::copy_if(loop.header->phis.begin(), loop.header->phis.end(), std::back_inserter(phis),
                 [&](const Node* phi) { return is_floating(phi->type) == floating; });
    liveness_.of(*loop.header).live_in.for_each_id([&](size_t id) {
      if (is_floating(liveness_.values()[id]->type) == floating) invariants.push_back(liveness_.values()[id]);
    });
    std::stable_sort(phis.begin(), phis.end(), is_heavier);
    std::stable_sort(invariants.begin(), invariants.end(), is_heavier);

    // Invariants get the registers that the loop's own values leave over.
    const int excess = usage.pressure[floating ? 1 : 0] - register_count;
    const bool saves = excess > 0 || usage.ever_calls;
    phis.resize(std::min<size_t>(phis.size(), register_count));
    invariants.resize(
        usage.often_calls ? 0 : std::clamp<ptrdiff_t>(std::ssize(invariants) - excess, 0, std::ssize(invariants)));
    std::erase_if(invariants,
                  [&](const Node* value) { return usage.weight_of(value) == 0 && (saves || !is_in_register(value)); });

    // Each stays in the register where it is if it can. The others take what is left, phis first.
    std::vector<Node*> displaced_invariants;
    std::vector<Node*> displaced_phis;
    for (Node* value : invariants) {
      const Place reg = state_.register_of(value);
      const bool stays = reg != kNowhere && builder.put(value, reg, saves || (state_.saved & bit_of(reg)) != 0);
      if (!stays) displaced_invariants.push_back(value);
    }
    for (Node* phi : phis) {
      const bool stays = builder.put(phi, state_.register_of((*phi)[0]), false);
      if (!stays) displaced_phis.push_back(phi);
    }
    for (Node* phi : displaced_phis) builder.put_anywhere(phi, false);
    for (Node* value : displaced_invariants) builder.put_anywhere(value, true);
  }
  return builder.state;
}

std::vector<Move> Allocator::moves_to(const Block& from, const Block& to) {
  std::optional<RegisterState>& entry = entry_states_[to.id];
  if (!entry) entry = to.is_loop_header() ? state_at_loop(*to.loop) : state_at_merge(from, to);
  const ValueSet& live_in = liveness_.of(to).live_in;
  std::vector<Move> moves;
  for (Place reg = 0; reg < kRegisterCount; ++reg) {
    Node* wanted = entry->holders[reg];
    if (wanted != nullptr && live_in.has(wanted) && wanted != state_.holders[reg])
      moves.push_back({reg, place_of(wanted), wanted});
    Node* held = state_.holders[reg];
    if (held == nullptr || !live_in.has(held) || (state_.saved & bit_of(reg)) != 0) continue;
    const Place there = entry->register_of(held);
    if (there == kNowhere || (entry->saved & bit_of(there)) != 0) moves.push_back({slot_of(held), reg, held});
  }
  for (const Node* phi : to.phis) {
    Node* input = (*phi)[to.index_of_predecessor(&from)];
    const Place reg = entry->register_of(phi);
    const Move move{reg != kNowhere ? reg : slot_of(phi), is_value(input) ? place_of(input) : kNowhere, input};
    if (move.to != move.from) moves.push_back(move);
  }
  return moves;
}

// Each move waits until no other needs its target. What is left then are cycles, which a spare register breaks.
void Allocator::move_at_once(std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  while (!moves.empty()) {
    const size_t count = moves.size();
    for (size_t i = 0; i < moves.size();) {
      if (std::any_of(moves.begin(), moves.end(), [&](const Move& other) { return other.from == moves[i].to; })) {
        ++i;
        continue;
      }
      move(moves[i]);
      moves.erase(moves.begin() + static_cast<ptrdiff_t>(i));
    }
    if (moves.size() != count) continue;
    const Move first = moves[0];
    const bool is_of_registers =
        std::all_of(moves.begin(), moves.end(), [](const Move& move) { return is_register(move.to); });
    // A move into a slot may itself need the general one.
    const Place spare = is_of_registers && first.from < kFirstFloating ? kSpareGeneral : kSpareFloating;
    move({spare, first.from, first.value});
    for (Move& other : moves) {
      if (other.from == first.from) other.from = spare;
    }
  }
}

std::vector<AllocationChecker::Promise> Allocator::promises_of(const Block& block) {
  const RegisterState& entry = *entry_states_[block.id];
  std::vector<AllocationChecker::Promise> promises;
  auto promise = [&](const Node* value) {
    const Place reg = entry.register_of(value);
    if (reg != kNowhere) promises.push_back({reg, value});
    if (reg == kNowhere || (entry.saved & bit_of(reg)) != 0) promises.push_back({slot_of(value), value});
  };
  liveness_.of(block).live_in.for_each_id([&](size_t id) { promise(liveness_.values()[id]); });
  std::for_each(block.phis.begin(), block.phis.end(), promise);
  return promises;
}

void Allocator::check_edge(const Block& from, const Block& to) {
  if (checker_ == nullptr) return;
  for (const auto& [place, value] : promises_of(to)) {
    checker_->expect(place,
                     value->is(Op::Phi) && value->block == &to ? (*value)[to.index_of_predecessor(&from)] : value);
  }
}

void Allocator::pass_to(const Block& successor) {
  entry_states_[successor.id] = state_at_merge(*block_, successor);
  check_edge(*block_, successor);
}

void Allocator::flow_to(const Block& from) {
  move_at_once(moves_to(from, *from.successors[0]));
  check_edge(from, *from.successors[0]);
}

void Allocator::flow_again_to(const Block& successor) {
  const std::optional<AllocationChecker> before = checker_ != nullptr ? std::optional(*checker_) : std::nullopt;
  move_at_once(moves_to(*block_, successor));
  check_edge(*block_, successor);
  if (before && checker_->fault().empty()) *checker_ = *before;  // For the other successor.
}

bool Allocator::can_skip(const Block& edge, bool may_decide) {
  const Block& to = *edge.successors[0];
  if ((!entry_states_[to.id] && !may_decide) || !moves_to(edge, to).empty()) return false;
  check_edge(edge, to);
  return true;
}

}  // namespace ijen::ir
