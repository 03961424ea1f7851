// Where each value is still needed, and how soon. A frame state keeps a value alive, but wants it in no register.
#pragma once

#include <bit>

#include "optimizer/backend/layout.h"

namespace ijen::ir {

class ValueSet {
 public:
  explicit ValueSet(size_t capacity = 0) : words_((capacity + 63) / 64) {}

  bool has(const Node* value) const { return (words_[value->id / 64] & bit_of(value)) != 0; }
  void add(const Node* value) { words_[value->id / 64] |= bit_of(value); }
  void remove(const Node* value) { words_[value->id / 64] &= ~bit_of(value); }
  void add_all(const ValueSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  template <class Visit>
  void for_each_id(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      // Each step clears the lowest bit that is set.
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) visit(i * 64 + std::countr_zero(rest));
    }
  }

 private:
  static uint64_t bit_of(const Node* value) { return uint64_t{1} << (value->id % 64); }

  std::vector<uint64_t> words_;
};

// Constants are made where they are used, so they are not values here.
inline bool is_value(const Node* node) { return node->effect() != Effect::Floats && node->type != Type::Void; }

class Liveness {
 public:
  static constexpr uint32_t kNever = UINT32_MAX;

  struct Death {
    Node* value;
    bool is_in_state;  // Then it must outlast the node's call.
  };

  // The first and the last place, in the graph's order, where the value may be alive.
  struct Hull {
    uint32_t first;
    uint32_t last;
  };

  struct BlockFacts {
    ValueSet live_in;       // Without its phis.
    uint32_t position = 0;  // Of its first node, in the layout's order.
    int pressure[2] = {};   // The most values that are alive at once: first general ones, then floating ones.
  };

  // Gives the values dense ids.
  Liveness(Graph& graph, const Layout& layout);

  std::span<Node* const> values() const { return values_; }
  const BlockFacts& of(const Block& block) const { return blocks_[block.id]; }
  // The values that are not needed after the node at that position. The node itself may be one.
  std::span<const Death> deaths_at(uint32_t position) const {
    return std::span(deaths_).subspan(death_runs_[position].first, death_runs_[position].count);
  }
  Hull hull_of(const Node* value) const { return hulls_[value->id]; }
  // How far off its next use in a register is, which may be in a loop's next iteration.
  uint32_t distance_to_use(const Node* value, const Block& block, uint32_t position) const;

 private:
  // A part of `deaths_`.
  struct DeathRun {
    uint32_t first;
    uint32_t count;
  };

  void number_values();
  void find_uses();
  ValueSet live_out_of(const Block& block) const;
  void find_live_sets();
  void widen_hull(const Node* value, uint32_t place);
  // `starts` has the place of each block's first node in the graph's order, and then the count of all nodes.
  void find_deaths(const Block& block, std::span<const uint32_t> starts);

  Graph& graph_;
  const Layout& layout_;
  std::vector<Node*> values_;
  std::vector<BlockFacts> blocks_;
  std::vector<Death> deaths_;
  std::vector<DeathRun> death_runs_;  // By position.
  std::vector<Hull> hulls_;
  std::vector<std::vector<uint32_t>> uses_;  // By value: the positions where it is an input, in order.
  std::vector<uint32_t> loop_ends_;          // By header: the position after the last of its usual blocks.
};

}  // namespace ijen::ir
