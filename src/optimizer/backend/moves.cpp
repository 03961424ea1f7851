#include "optimizer/backend/moves.h"

#include <algorithm>

#include "optimizer/backend/assigner.h"
#include "optimizer/backend/spill_stores.h"

namespace ijen::mir {
namespace {

bool stays_in_place(const Move& move) { return move.to == move.from; }

// Makes each move whose target no other still has to read. Gives whether there was one.
bool append_unblocked(std::vector<Move>& parallel, std::vector<Move>& sequence) {
  const size_t count = parallel.size();
  for (auto move = parallel.begin(); move != parallel.end();) {
    if (std::ranges::find(parallel, move->to, &Move::from) != parallel.end()) {
      ++move;
    } else {
      sequence.push_back(*move);
      move = parallel.erase(move);
    }
  }
  return parallel.size() != count;
}

// All the moves are in cycles, so each target is read by just one.
void break_cycle(std::vector<Move>& parallel, const Function& function, const RegisterFile& file,
                 std::vector<Move>& sequence) {
  Move& last = parallel.back();
  if (has(file.swappable, last.to) && has(file.swappable, last.from)) {
    sequence.push_back({last.to, last.from, last.value, true});
    std::ranges::find(parallel, last.to, &Move::from)->from = last.from;
    parallel.pop_back();
    std::erase_if(parallel, stays_in_place);
    return;
  }
  const Place spare = function.kind_of(last.value) == Kind::Mask ? file.spare_for_masks : file.spare;
  sequence.push_back({spare, last.from, last.value});
  last.from = spare;
}

class MoveCompleter {
 public:
  MoveCompleter(Function& function, const RegisterFile& file, const Assignment& assignment, const SpillStores& stores)
      : function_(function), file_(file), assignment_(assignment), stores_(stores) {}

  void complete(const ir::Block& block) {
    for (Phi& phi : function_[block].phis) resolve(phi.place, phi.value);
    for (const Holding& holding : assignment_.blocks[block.id].entry) store_if_due(block, holding.value, holding.place);

    const std::span<Instruction> instructions = function_[block].instructions;
    for (Instruction& instruction : instructions) {
      for (Move& move : instruction.moves) resolve(move.from, move.value);
      const bool goes_on_to_merge = &instruction == &instructions.back() && block.successors.size() == 1;
      if (!moves_.empty() || goes_on_to_merge) {
        moves_.insert(moves_.end(), instruction.moves.begin(), instruction.moves.end());
        if (goes_on_to_merge) append_edge(block, *block.successors[0]);
        instruction.moves = function_.copy(moves_);
        moves_.clear();
      }
      for (Operand& operand : instruction.operands) {
        resolve(operand.place, operand.value);
        if (operand.is_result()) store_if_due(block, operand.value, operand.place);
      }
      if (instruction.site != nullptr) complete_references(block, *instruction.site);
    }
  }

 private:
  Place slot_of(ValueId value) const { return function_.values[value].slot; }

  void resolve(Place& place, ValueId value) const {
    if (place == kOwnSlot) place = slot_of(value);
  }

  void store_if_due(const ir::Block& block, ValueId value, Place reg) {
    if (stores_.is_stored_in(block, value)) moves_.push_back({slot_of(value), reg, value});
  }

  // Of a value that is in a register.
  bool is_in_slot_too(const ir::Block& block, const Holding& holding) const {
    return slot_of(holding.value) != kNowhere && (holding.is_saved || stores_.is_stored_by(block, holding.value));
  }

  // A collection must update each copy of a reference that may be read again.
  void complete_references(const ir::Block& block, Site& site) {
    references_.clear();
    for (Holding& holding : site.references) {
      if (is_register(holding.place) && is_in_slot_too(block, holding))
        references_.push_back({holding.value, slot_of(holding.value)});
      resolve(holding.place, holding.value);
    }
    if (references_.empty()) return;
    references_.insert(references_.end(), site.references.begin(), site.references.end());
    site.references = function_.copy(references_);
  }

  void append_edge(const ir::Block& from, const ir::Block& to) {
    auto move_to = [&](Place place, ValueId value) {
      const Holding* holding = find_holding(assignment_.blocks[from.id].exit, value);
      if (holding == nullptr) return parallel_.push_back({place, slot_of(value), value});
      if (place != slot_of(value) || !is_in_slot_too(from, *holding))
        parallel_.push_back({place, holding->place, value});
    };
    for (const Holding& wanted : assignment_.blocks[to.id].entry) {
      if (function_.values[wanted.value].block != &to) move_to(wanted.place, wanted.value);
    }
    const size_t edge = to.index_of_predecessor(&from);
    for (const Phi& phi : function_[to].phis)
      move_to(is_register(phi.place) ? phi.place : slot_of(phi.value), phi.inputs[edge]);
    append_in_sequence(parallel_, function_, file_, moves_);
  }

  Function& function_;
  const RegisterFile& file_;
  const Assignment& assignment_;
  const SpillStores& stores_;
  std::vector<Move> moves_;  // For the next instruction.
  std::vector<Move> parallel_;
  std::vector<Holding> references_;
};

}  // namespace

void append_in_sequence(std::vector<Move>& parallel, const Function& function, const RegisterFile& file,
                        std::vector<Move>& sequence) {
  std::erase_if(parallel, stays_in_place);
  while (!parallel.empty()) {
    const bool has_moved = append_unblocked(parallel, sequence);
    if (!has_moved) break_cycle(parallel, function, file, sequence);
  }
}

void complete_moves(Function& function, const RegisterFile& file, const Assignment& assignment,
                    const SpillStores& stores) {
  MoveCompleter completer(function, file, assignment, stores);
  for (const ir::Block* block : function.graph.blocks) completer.complete(*block);
}

}  // namespace ijen::mir
