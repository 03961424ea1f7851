// Allocation within a block; allocator_edges.cpp has the rest.
#include "x64/backend/allocator.h"

#include <algorithm>

#include "base/fatal.h"
#include "x64/assembler/assembler.h"

namespace ijen::ir {

Allocator::Allocator(const Graph& graph, const Layout& layout, const Liveness& liveness, int reserved_words,
                     FunctionRef<void(const Move&)> write_move, AllocationChecker* checker)
    : layout_(layout),
      liveness_(liveness),
      reserved_words_(reserved_words),
      write_move_(write_move),
      checker_(checker),
      entry_states_(graph.blocks.size()),
      preferences_(liveness.values().size()),
      slots_(liveness.values().size(), kNowhere),
      registers_(liveness.values().size(), kNowhere) {
  entry_states_[0].emplace();
  find_preferences(graph);
}

// An input of a phi prefers the phi's register, and an argument its own. The second loop goes backward, so that a
// result hands its preference on to the input whose register it will take over.
void Allocator::find_preferences(const Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) {
      for (const Node* input : phi->inputs) {
        if (is_value(input) && (preferences_[input->id].like == nullptr || block->is_loop_header()))
          preferences_[input->id].like = phi;
      }
    }
  }
  for (auto block = layout_.order.rbegin(); block != layout_.order.rend(); ++block) {
    for (auto at = (*block)->nodes.rbegin(); at != (*block)->nodes.rend(); ++at) {
      const Node& node = **at;
      for (size_t i = 0; node.is(Op::Call) && i < std::min(node.inputs.size(), std::size(x64::kArguments)); ++i) {
        if (is_value(node[i])) preferences_[node[i]->id].reg = x64::kArguments[i].getIdx();
      }
      if (node.effect() == Effect::Pure && is_value(node[0]) && node[0]->block == node.block &&
          preferences_[node[0]->id].like == nullptr) {
        preferences_[node[0]->id].like = preferences_[node.id].like;
      }
    }
  }
}

void Allocator::start_block(const Block& block) {
  for (Place reg = 0; reg < kRegisterCount; ++reg) unbind(reg);
  locked_ = scratched_ = 0;
  block_ = &block;
  position_ = liveness_.of(block).position;
  live_ = liveness_.of(block).live_in;
  for (const Node* phi : block.phis) live_.add(phi);
  const RegisterState& entry = *entry_states_[block.id];
  for (Place reg = 0; reg < kRegisterCount; ++reg) {
    if (entry.holders[reg] != nullptr) bind(entry.holders[reg], reg, (entry.saved & bit_of(reg)) != 0);
  }
  if (checker_ != nullptr) checker_->start_block(promises_of(block));
}

void Allocator::finish(Node& node) {
  if (is_value(&node)) live_.add(&node);
  if (checker_ != nullptr) {
    for (uint32_t rest = scratched_; rest != 0; rest &= rest - 1) checker_->write(std::countr_zero(rest), nullptr);
  }
  if (result_ != kNowhere) {
    unbind(result_);
    bind(&node, result_, false);
    if (checker_ != nullptr) checker_->write(result_, &node);
  }
  for (const Liveness::Death& death : liveness_.deaths_at(position_++)) {
    live_.remove(death.value);
    if (is_in_register(death.value)) unbind(registers_[death.value->id]);
  }
  locked_ = scratched_ = 0;
  result_ = kNowhere;
}

// Values that are never alive at the same time can share a slot.
Place Allocator::slot_of(const Node* value) {
  if (slots_[value->id] != kNowhere) return slots_[value->id];
  if (value->type == Type::Vector) {
    constexpr int kWordsInVector = 4;
    slot_tenants_.insert(slot_tenants_.end(), kWordsInVector, {{0, Liveness::kNever}});
    return slots_[value->id] = slot_place(frame_words());
  }
  const Liveness::Hull hull = liveness_.hull_of(value);
  for (size_t index = 0;; ++index) {
    if (index == slot_tenants_.size()) slot_tenants_.emplace_back();
    std::vector<Liveness::Hull>& tenants = slot_tenants_[index];
    const auto next = std::partition_point(tenants.begin(), tenants.end(),
                                           [&](const Liveness::Hull& other) { return other.last < hull.first; });
    if (next != tenants.end() && next->first <= hull.last) continue;
    tenants.insert(next, hull);
    return slots_[value->id] = slot_place(reserved_words_ + static_cast<int>(index) + 1);
  }
}

void Allocator::move(const Move& move) {
  write_move_(move);
  if (checker_ == nullptr) return;
  if (move.from == kNowhere) return checker_->write(move.to, move.value);
  checker_->copy(move.to, move.from);
}

void Allocator::bind(Node* value, Place reg, bool is_saved) {
  state_.holders[reg] = value;
  if (is_saved) state_.saved |= bit_of(reg);
  occupied_ |= bit_of(reg);
  registers_[value->id] = static_cast<int8_t>(reg);
}

void Allocator::unbind(Place reg) {
  if (const Node* value = std::exchange(state_.holders[reg], nullptr)) registers_[value->id] = kNowhere;
  state_.saved &= ~bit_of(reg);
  occupied_ &= ~bit_of(reg);
}

void Allocator::save(Place reg) {
  if ((state_.saved & bit_of(reg)) == 0) move({slot_of(state_.holders[reg]), reg, state_.holders[reg]});
  state_.saved |= bit_of(reg);
}

Place Allocator::preferred_among(uint32_t choices, const Node* value) const {
  if (value == nullptr || !is_value(value)) return std::countr_zero(choices);
  const Preference& preference = preferences_[value->id];
  // Where the loop or the merge that lies ahead wants it.
  const Block* ahead = preference.like != nullptr ? preference.like->block : nullptr;
  const Place for_phi =
      ahead != nullptr && entry_states_[ahead->id] ? entry_states_[ahead->id]->register_of(preference.like) : kNowhere;
  const RegisterState* loop_state = block_->loop != nullptr ? &*entry_states_[block_->loop->header->id] : nullptr;
  for (const Place wanted :
       {loop_state != nullptr && block_->loop->is_invariant(value) ? loop_state->register_of(value) : kNowhere, for_phi,
        preference.reg}) {
    if (wanted != kNowhere && (choices & bit_of(wanted)) != 0) return wanted;
  }
  // Otherwise it avoids the registers that the loop's header has given to other values.
  uint32_t unwanted = choices;
  for (Place reg = 0; loop_state != nullptr && reg < kRegisterCount; ++reg) {
    if (loop_state->holders[reg] != nullptr) unwanted &= ~bit_of(reg);
  }
  return std::countr_zero(unwanted != 0 ? unwanted : choices);
}

Place Allocator::take(Type type, const Node* value) {
  if (free_registers(type) == 0) {
    Place victim = kNowhere;
    uint64_t furthest = 0;
    for (uint32_t rest = registers_for(type) & ~locked_; rest != 0; rest &= rest - 1) {
      const Place reg = std::countr_zero(rest);
      // A value that is in its slot already needs no store, so it counts as needed later than it is.
      const uint64_t distance = (uint64_t{liveness_.distance_to_use(state_.holders[reg], *block_, position_)} + 1) *
                                ((state_.saved & bit_of(reg)) != 0 ? 3 : 2);
      if (distance > furthest) victim = reg;
      furthest = std::max(furthest, distance);
    }
    require(victim != kNowhere, "a node needs too many registers");
    save(victim);
    unbind(victim);
  }
  const Place reg = preferred_among(free_registers(type), value);
  locked_ |= bit_of(reg);
  return reg;
}

Place Allocator::use(Node* input) {
  if (is_in_register(input)) return use_anywhere(input);
  const Place reg = take(input->type, input);
  move({reg, is_value(input) ? place_of(input) : kNowhere, input});
  if (is_value(input)) bind(input, reg, true);
  return reg;
}

Place Allocator::use_anywhere(Node* input) {
  const Place place = place_of(input);
  if (is_register(place)) locked_ |= bit_of(place);
  return place;
}

Place Allocator::temporary(Type type) {
  const Place reg = take(type, nullptr);
  scratched_ |= bit_of(reg);
  return reg;
}

void Allocator::reserve(Place reg) {
  locked_ |= bit_of(reg);
  scratched_ |= bit_of(reg);
  Node* value = state_.holders[reg];
  if (value == nullptr) return;
  if (free_registers(value->type) == 0) {
    save(reg);
    return unbind(reg);
  }
  const bool is_saved = (state_.saved & bit_of(reg)) != 0;
  const Place other = preferred_among(free_registers(value->type), value);
  move({other, reg, value});
  unbind(reg);
  bind(value, other, is_saved);
}

bool Allocator::dies_here(const Node* value) const {
  const std::span<const Liveness::Death> deaths = liveness_.deaths_at(position_);
  return std::any_of(deaths.begin(), deaths.end(), [&](const Liveness::Death& death) { return death.value == value; });
}

Place Allocator::claim_result(Place reg) {
  locked_ |= bit_of(reg);
  return result_ = reg;
}

Place Allocator::result(Node& node) {
  // A constant's register is locked, and holds nothing.
  uint32_t spent = locked_ & ~occupied_ & ~scratched_;
  for (const Liveness::Death& death : liveness_.deaths_at(position_)) {
    if (is_in_register(death.value)) spent |= bit_of(registers_[death.value->id]);
  }
  const uint32_t choices = (spent & registers_for(node.type)) | free_registers(node.type);
  return choices != 0 ? claim_result(preferred_among(choices, &node)) : result_apart(node);
}

Place Allocator::result_apart(Node& node) { return claim_result(take(node.type, &node)); }

Place Allocator::result_from(Node& node, Node* input) {
  if (is_in_register(input)) {
    const Place reg = use_anywhere(input);
    if (dies_here(input)) return claim_result(reg);
  }
  const Place reg = result_apart(node);
  move({reg, is_value(input) ? place_of(input) : kNowhere, input});
  return reg;
}

Place Allocator::scratch_copy(Node* input) {
  if (is_in_register(input)) use_anywhere(input);
  const Place reg = temporary(input->type);
  move({reg, is_value(input) ? place_of(input) : kNowhere, input});
  return reg;
}

void Allocator::receive(Node& node, Place reg) {
  bind(&node, reg, false);
  if (checker_ != nullptr) checker_->write(reg, &node);
}

void Allocator::prepare_call(std::vector<Move> arguments) {
  uint32_t to_save = occupied_;
  for (const Liveness::Death& death : liveness_.deaths_at(position_)) {
    if (death.is_in_state) continue;
    if (is_in_register(death.value)) to_save &= ~bit_of(registers_[death.value->id]);
    live_.remove(death.value);
  }
  for (; to_save != 0; to_save &= to_save - 1) save(std::countr_zero(to_save));
  for (Move& argument : arguments) argument.from = is_value(argument.value) ? place_of(argument.value) : kNowhere;
  move_at_once(arguments);
  for (Place reg = 0; reg < kRegisterCount; ++reg) unbind(reg);
  locked_ = 0;
  if (checker_ == nullptr) return;
  for (const Move& argument : arguments) checker_->expect(argument.to, argument.value);
  checker_->clobber_registers();
}

Place Allocator::place_of(const Node* value) {
  const Place place = is_in_register(value) ? registers_[value->id] : slot_of(value);
  if (checker_ != nullptr) checker_->expect(place, value);
  return place;
}

std::vector<Place> Allocator::reference_places() {
  std::vector<Place> places;
  live_.for_each_id([&](size_t id) {
    const Node* value = liveness_.values()[id];
    if (value->type != Type::Ref) return;
    places.push_back(place_of(value));
    if (is_register(places.back()) && (state_.saved & bit_of(places.back())) != 0) places.push_back(slot_of(value));
  });
  if (checker_ != nullptr) checker_->forget_references_but(places);
  return places;
}

}  // namespace ijen::ir
