// The register allocator. It decides as the code is written, one node at a time.
//
// When registers run out, the value that is needed last gives way. A value is stored only when it loses its register,
// so a rare call costs the usual path nothing. The first edge into a block says where values are there, and the others
// move them to suit; a loop chooses for itself which values deserve registers.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "optimizer/backend/liveness.h"
#include "x64/backend/allocation_checker.h"

namespace ijen::ir {

class Allocator {
 public:
  // `write_move` may use rax, and leaves the flags alone unless it makes a constant. The first `reserved_words` of the
  // frame are not for slots.
  Allocator(const Graph& graph, const Layout& layout, const Liveness& liveness, int reserved_words,
            FunctionRef<void(const Move&)> write_move, AllocationChecker* checker);

  void start_block(const Block& block);
  // After each node's code: its result takes its register, and dead values give theirs up.
  void finish(Node& node);
  int frame_words() const { return reserved_words_ + static_cast<int>(slot_tenants_.size()); }

  // Registers that these give stay the node's until it is finished.
  Place use(Node* input);
  // A register or a slot, whichever it is in. Not for a constant.
  Place use_anywhere(Node* input);
  Place temporary(Type type);
  // Empties a register that the instruction changes. Comes before its uses.
  void reserve(Place reg);
  // For a result that is written after all else: it may be where an input was.
  Place result(Node& node);
  Place result_apart(Node& node);
  // Holds `input` at first, and is apart from the other inputs.
  Place result_from(Node& node, Node* input);
  // The same for a register that the node's code changes, but that is not its result.
  Place scratch_copy(Node* input);
  // For a value that arrives in a register.
  void receive(Node& node, Place reg);

  bool dies_here(const Node* value) const;
  bool is_in_register(const Node* value) const { return is_value(value) && registers_[value->id] != kNowhere; }

  // Saves what outlasts the call, makes the moves that `arguments` name by their targets, and empties all registers.
  void prepare_call(std::vector<Move> arguments);
  // For a site. Its references are all the places that a collection must update there.
  Place place_of(const Node* value);
  std::vector<Place> reference_places();

  // To a block that has no other predecessor.
  void pass_to(const Block& successor);
  // Writes the moves for a Goto.
  void flow_to(const Block& from);
  // From a block that is written a second time, to a successor that the first time has settled.
  bool is_in_place_for(const Block& successor) { return moves_to(*block_, successor).empty(); }
  void flow_again_to(const Block& successor);
  // Whether control can go from here straight to the successor of `edge`, a block with only a Goto.
  bool can_skip(const Block& edge, bool may_decide);

 private:
  struct Preference {
    Place reg = kNowhere;
    const Node* like = nullptr;  // A phi that it flows into.
  };

  void find_preferences(const Graph& graph);
  Place slot_of(const Node* value);
  void move(const Move& move);
  void bind(Node* value, Place reg, bool is_saved);
  void unbind(Place reg);
  void save(Place reg);
  uint32_t free_registers(Type type) const { return registers_for(type) & ~(occupied_ | locked_); }
  Place preferred_among(uint32_t choices, const Node* value) const;
  Place take(Type type, const Node* value);
  Place claim_result(Place reg);

  // allocator_edges.cpp
  RegisterState state_at_merge(const Block& from, const Block& to) const;
  RegisterState state_at_loop(const Loop& loop) const;
  std::vector<Move> moves_to(const Block& from, const Block& to);
  void move_at_once(std::vector<Move> moves);
  std::vector<AllocationChecker::Promise> promises_of(const Block& block);
  void check_edge(const Block& from, const Block& to);

  const Layout& layout_;
  const Liveness& liveness_;
  const int reserved_words_;
  FunctionRef<void(const Move&)> write_move_;
  AllocationChecker* checker_;

  std::vector<std::optional<RegisterState>> entry_states_;
  std::vector<Preference> preferences_;
  std::vector<Place> slots_;
  std::vector<std::vector<Liveness::Hull>> slot_tenants_;  // In order.

  const Block* block_ = nullptr;
  uint32_t position_ = 0;
  ValueSet live_;
  RegisterState state_;
  std::vector<int8_t> registers_;  // The inverse of the state's holders.
  uint32_t occupied_ = 0;
  uint32_t locked_ = 0;
  uint32_t scratched_ = 0;  // Locked, and not holding an input.
  Place result_ = kNowhere;
};

}  // namespace ijen::ir
