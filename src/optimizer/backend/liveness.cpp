#include "optimizer/backend/liveness.h"

#include <algorithm>

#include "base/backward.h"

namespace ijen::mir {
namespace {

constexpr uint32_t kLoopExitDistance = 1 << 11;
constexpr uint32_t kFarthest = 1 << 30;

uint32_t saturated(uint64_t position) { return std::min<uint64_t>(position, kFarthest); }

int& count_for(Pressure& counts, Kind kind) { return counts[static_cast<int>(bank_of(kind))]; }

}  // namespace

// The first scan does not know what flows along back edges. In SSA form it still finds all that is live at the header
// of an outermost loop. Scanning that loop again makes its own blocks right, and the headers of the loops within it.
Liveness::Liveness(Function& function, const ir::Layout& layout)
    : function_(function), layout_(layout), live_(function), next_uses_(function.values.size()) {
  for (size_t i = 0; i < function.graph.blocks.size(); ++i)
    blocks_.push_back({.live_in = std::pmr::vector<LiveValue>(&function.graph.budget)});
  scan(function.graph.blocks);
  for (const ir::Loop& loop : backward(function.graph.loops)) scan(loop.blocks);
}

void Liveness::scan(std::span<ir::Block* const> blocks) {
  for (const ir::Block* block : backward(blocks)) {
    if (!function_.graph.budget.is_overdrawn()) scan(*block);
  }
}

void Liveness::scan(const ir::Block& block) {
  const Block& contents = function_[block];
  uint64_t position = 0;
  for (const Instruction& instruction : contents.instructions) position += length_of(instruction);
  const uint64_t end = position;

  live_.clear();
  live_counts_ = {};
  for (const ir::Block* successor : block.successors) add_live_out(block, *successor, end);

  BlockFacts& facts = blocks_[block.id];
  facts.pressure = {};
  for (Instruction& instruction : backward(contents.instructions)) {
    position -= length_of(instruction);
    scan_results(instruction);
    scan_uses(instruction, position);
    raise(facts.pressure, instruction);
  }
  for (const Phi& phi : contents.phis) note_use(phi.value, {kFarthest, kNowhere});

  facts.live_in.clear();
  facts.live_in.reserve(live_.end() - live_.begin());
  for (const ValueId value : live_) {
    const LiveValue live{value, saturated(next_uses_[value].position), next_uses_[value].wish};
    if (!function_.is_constant(value) || (block.loop != nullptr && live.is_needed_soon()))
      facts.live_in.push_back(live);
  }
}

// A phi's input is needed as soon as the phi is.
void Liveness::add_live_out(const ir::Block& block, const ir::Block& successor, uint64_t end) {
  uint64_t start = end;
  if (block.loop != nullptr && !block.loop->contains(&successor)) start += kLoopExitDistance;
  const bool is_unlikely = layout_.rarity[successor.id] > layout_.rarity[block.id];
  if (is_unlikely) start += LiveValue::kFar;

  const std::span<const Phi> phis = function_[successor].phis;
  const size_t edge = phis.empty() ? 0 : successor.index_of_predecessor(&block);
  auto note_input = [&](const Phi& phi, NextUse use) {
    if (!function_.is_constant(phi.inputs[edge])) note_use(phi.inputs[edge], use);
  };
  // A loop's header may not have been scanned yet.
  if (live_in(successor).empty()) {
    for (const Phi& phi : phis) note_input(phi, {start, kNowhere});
  }
  for (const LiveValue& live : live_in(successor)) {
    const NextUse use{start + live.next_use, is_unlikely ? kNowhere : live.wish};
    if (function_.values[live.value].block == &successor) {
      note_input(*std::ranges::find(phis, live.value, &Phi::value), use);
    } else {
      note_use(live.value, use);
    }
  }
}

void Liveness::note_use(ValueId value, NextUse use) {
  if (live_.has(value)) {
    if (use.position < next_uses_[value].position) next_uses_[value] = use;
    return;
  }
  live_.add(value);
  ++count_for(live_counts_, function_.kind_of(value));
  next_uses_[value] = use;
}

void Liveness::note_future(Operand& operand) const {
  operand.is_last_use = !live_.has(operand.value);
  operand.next_use = operand.is_last_use ? kFarthest : saturated(next_uses_[operand.value].position);
  operand.wish = static_cast<int16_t>(operand.is_last_use ? kNowhere : next_uses_[operand.value].wish);
}

void Liveness::scan_results(Instruction& instruction) {
  for (Operand& operand : instruction.operands) {
    if (!operand.is_result()) continue;
    note_future(operand);
    if (operand.is_last_use) continue;
    live_.remove(operand.value);
    --count_for(live_counts_, operand.kind);
  }
}

// The scan goes backward, so a value dies at the first use that it meets.
void Liveness::scan_uses(Instruction& instruction, uint64_t position) {
  if (instruction.is_call()) {
    for (const ValueId value : live_) next_uses_[value].wish = kNowhere;
  }
  Place wish_of_result = kNowhere;
  for (Operand& operand : instruction.operands) {
    if (operand.is_input()) note_future(operand);
    if (operand.role == Role::Result && !operand.is_fixed) wish_of_result = operand.wish;
  }

  deaths_.clear();
  if (instruction.site != nullptr) {
    for (const ValueId value : instruction.site->values) {
      if (live_.has(value)) continue;
      deaths_.push_back({value, true});
      note_use(value, {position + LiveValue::kFar, kNowhere});
    }
  }
  for (const Operand& operand : instruction.operands) {
    if (!operand.is_input() || (operand.is_fixed && function_.is_constant(operand.value))) continue;
    if (!live_.has(operand.value)) deaths_.push_back({operand.value, false});
    Place wish = operand.is_fixed ? operand.place : operand.wish;
    // The result will take over the register of the first input that dies.
    if (wish == kNowhere && operand.is_last_use && operand.role == Role::Input)
      wish = std::exchange(wish_of_result, kNowhere);
    note_use(operand.value, {position, wish});
  }
  instruction.deaths = function_.copy(deaths_);
}

// The values that are live before the instruction have been counted.
void Liveness::raise(Pressure& pressure, const Instruction& instruction) const {
  Pressure needed = live_counts_;
  for (const Operand& operand : instruction.operands) {
    if (operand.role == Role::Temporary || operand.role == Role::ResultApart) ++count_for(needed, operand.kind);
  }
  for (int bank = 0; bank < kBankCount; ++bank) pressure[bank] = std::max(pressure[bank], needed[bank]);
}

}  // namespace ijen::mir
