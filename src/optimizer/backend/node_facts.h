// What instruction selection needs to know of a node's surroundings.
#pragma once

#include <optional>
#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

class NodeFacts {
 public:
  explicit NodeFacts(const Graph& graph);

  // Frame states count as users.
  bool has_one_user(const Node& node) const { return uses_[node.id] == 1; }
  // Whether a plain load does the same if it waits until `later`, which is in its block.
  bool can_wait_until(const Node& load, const Node& later) const;
  // Whether the access is to an object that needs no barrier; see barrier::kLargestFreshObject.
  bool is_to_fresh_object(const Node& access) const { return facts_[access.id].is_to_fresh_object; }
  // Whether a sequentially consistent store needs no fence after it. That is so if no other thread can have its object
  // yet, or if only other stores lie between it and the next fence.
  bool needs_no_fence(const Node& store) const { return facts_[store.id].needs_no_fence; }
  // Whether the upper half of an Int's or a Ref's register can matter to any of its users.
  bool needs_zeros_above(const Node& node) const { return facts_[node.id].needs_zeros_above; }

 private:
  struct Facts {
    // These three count the nodes before it in its block.
    uint32_t position = 0;
    uint32_t impure_before = 0;
    uint32_t writes_before = 0;
    bool is_to_fresh_object = false;
    bool needs_no_fence = false;
    bool needs_zeros_above = false;
  };

  void count_nodes(const Block& block);
  void find_fresh_objects(const Graph& graph);
  void find_shared_fences(const Block& block);
  void note_inputs(const Node& user);

  const std::vector<uint32_t> uses_;
  std::vector<Facts> facts_;
};

// Whether it is an allocation whose size is a constant, and if so that size in bytes.
std::optional<size_t> constant_size_of(const Node& allocation);

}  // namespace ijen::ir
