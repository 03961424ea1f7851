#include "optimizer/backend/slots.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "optimizer/backend/value_set.h"

namespace ijen::mir {
namespace {

// Where something is alive. Each instruction has a position for reading and a later one for writing.
class Lifetime {
 public:
  // It starts after all that have been added.
  void add(uint32_t start, uint32_t end) {
    if (!stretches_.empty() && stretches_.back().end == start) {
      stretches_.back().end = end;
    } else {
      stretches_.push_back({start, end});
    }
  }

  bool overlaps(const Lifetime& other) const {
    auto next = stretches_.begin();
    for (const Stretch& stretch : other.stretches_) {
      next = std::partition_point(next, stretches_.end(), [&](const Stretch& own) { return own.end <= stretch.start; });
      if (next == stretches_.end()) return false;
      if (next->start < stretch.end) return true;
    }
    return false;
  }

  // They must not overlap.
  void absorb(const Lifetime& other) {
    const auto middle = stretches_.insert(stretches_.end(), other.stretches_.begin(), other.stretches_.end());
    std::ranges::inplace_merge(stretches_, middle, {}, &Stretch::start);
  }

 private:
  struct Stretch {
    uint32_t start;
    uint32_t end;  // The first position after it.
  };

  std::vector<Stretch> stretches_;
};

class SlotLayout {
 public:
  SlotLayout(Function& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), group_numbers_(function.values.size(), kNoGroup), open_(function) {
    for (ValueId value = 0; value < function.values.size(); ++value) {
      if (function.values[value].slot == kNowhere) continue;
      group_numbers_[value] = groups_.size();
      groups_.push_back({.words = words_in_slot(function.kind_of(value)), .leader = group_numbers_[value]});
    }
  }

  void run() {
    if (groups_.empty()) return;
    for (const ir::Block* block : function_.graph.blocks) find_lifetimes(*block);
    join_phis_with_inputs();
    place_groups();
    for (ValueId value = 0; value < function_.values.size(); ++value) {
      if (has_slot(value)) function_.values[value].slot = leader_of(value).slot;
    }
  }

 private:
  static constexpr uint32_t kNoGroup = UINT32_MAX;

  // Values that will share a slot. At first each has a group of its own.
  struct Group {
    int words;
    uint32_t leader;  // Its own number, unless it has joined another.
    Lifetime lifetime = {};
    uint32_t open_since = 0;
    double weight = 0;
    Place slot = kNowhere;
  };

  bool has_slot(ValueId value) const { return value != kNoValue && group_numbers_[value] != kNoGroup; }
  Group& own_group(ValueId value) { return groups_[group_numbers_[value]]; }

  Group& leader_of(ValueId value) {
    uint32_t number = group_numbers_[value];
    while (groups_[number].leader != number) number = groups_[number].leader;
    own_group(value).leader = number;
    return groups_[number];
  }

  void open(ValueId value) {
    if (!has_slot(value)) return;
    open_.add(value);
    own_group(value).open_since = position_;
  }

  void close(ValueId value) { own_group(value).lifetime.add(own_group(value).open_since, position_); }

  void find_lifetimes(const ir::Block& block) {
    for (const LiveValue& live : liveness_.live_in(block)) open(live.value);
    for (const Instruction& instruction : function_[block].instructions) {
      ++position_;
      for (const Death& death : instruction.deaths) {
        if (!has_slot(death.value)) continue;
        close(death.value);
        open_.remove(death.value);
      }
      for (const Operand& operand : instruction.operands) {
        if (has_slot(operand.value)) own_group(operand.value).weight += block.frequency;
        if (operand.is_result() && !operand.is_last_use) open(operand.value);
      }
      ++position_;
    }
    for (const ValueId value : open_) close(value);
    open_.clear();
  }

  void join_phis_with_inputs() {
    struct Edge {
      double frequency;
      ValueId phi;
      ValueId input;
    };
    std::vector<Edge> edges;
    for (const ir::Block* block : function_.graph.blocks) {
      for (const Phi& phi : function_[*block].phis) {
        for (size_t i = 0; i < phi.inputs.size(); ++i) {
          if (has_slot(phi.value) && has_slot(phi.inputs[i]))
            edges.push_back({block->predecessors[i]->frequency, phi.value, phi.inputs[i]});
        }
      }
    }
    std::ranges::stable_sort(edges, std::greater(), &Edge::frequency);
    for (const Edge& edge : edges) {
      Group& group = leader_of(edge.phi);
      Group& other = leader_of(edge.input);
      if (&group == &other || group.words != other.words || group.lifetime.overlaps(other.lifetime)) continue;
      group.lifetime.absorb(other.lifetime);
      group.weight += other.weight;
      other.leader = group.leader;
    }
  }

  // Each takes the first slot of its size that is free whenever it is alive.
  void place_groups() {
    std::vector<Group*> leaders;
    for (uint32_t number = 0; number < groups_.size(); ++number) {
      if (groups_[number].leader == number) leaders.push_back(&groups_[number]);
    }
    std::ranges::stable_sort(leaders, std::greater(), &Group::weight);
    std::vector<Group*> owners;  // The first group of each slot, whose lifetime comes to stand for all of them.
    for (Group* group : leaders) {
      const auto owner = std::ranges::find_if(owners, [&](const Group* other) {
        return other->words == group->words && !other->lifetime.overlaps(group->lifetime);
      });
      if (owner != owners.end()) {
        (*owner)->lifetime.absorb(group->lifetime);
        group->slot = (*owner)->slot;
      } else {
        function_.frame_words += group->words;
        group->slot = slot_place(function_.frame_words);
        owners.push_back(group);
      }
    }
  }

  Function& function_;
  const Liveness& liveness_;
  std::vector<uint32_t> group_numbers_;  // By value.
  std::vector<Group> groups_;
  ValueSet open_;
  uint32_t position_ = 0;
};

}  // namespace

void lay_out_slots(Function& function, const Liveness& liveness) { SlotLayout(function, liveness).run(); }

}  // namespace ijen::mir
